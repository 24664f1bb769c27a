import { expect, test } from "vitest";
import { isWithin, rebase, same } from "./doc";

test("edits of different keys and different tasks are both kept", () => {
  const base = {
    version: 1,
    name: "old",
    dir: "/a",
    tasks: [{ id: "a", run: "1" }, { id: "b", run: "1" }, { use: "c" }],
  };
  const mine = { version: 1, name: "mine", tasks: [{ id: "a", run: "2" }, { id: "b", run: "1" }, { id: "d" }] };
  const theirs = {
    ...base,
    version: 2,
    ordered: true,
    tasks: [{ id: "a", run: "1", timeout: "1m" }, { use: "c" }, { id: "e" }],
  };
  expect(rebase(base, mine, theirs)).toStrictEqual({
    version: 2,
    name: "mine",
    ordered: true,
    tasks: [{ id: "a", run: "2", timeout: "1m" }, { id: "e" }, { id: "d" }],
  });
});

test("where both changed one value, or one list without ids, mine counts", () => {
  const base = { name: "old", values: ["a"], triggers: [{ at: "1" }] };
  const mine = { name: "mine", values: ["b"], triggers: [{ at: "2" }] };
  expect(rebase(base, mine, { name: "theirs", values: ["c"], triggers: [{ at: "3" }] })).toStrictEqual(mine);
});

test("a list that I emptied on purpose stays an empty list", () => {
  expect(rebase({ version: 1 }, { version: 1, weekend: [] }, { version: 2 })).toStrictEqual({
    version: 2,
    weekend: [],
  });
});

test("the order of keys makes no difference, that of items does", () => {
  expect(same({ a: 1, b: [1, 2] }, { b: [1, 2], a: 1 })).toBe(true);
  expect(same({ b: [1, 2] }, { b: [2, 1] })).toBe(false);
});

test("a fault belongs to its own field, not to one that merely starts alike", () => {
  expect(isWithin("tasks[1].after[0]", "tasks[1].after")).toBe(true);
  expect(isWithin("tasks[10].after", "tasks[1]")).toBe(false);
  expect(isWithin("password_env", "password")).toBe(false);
});
