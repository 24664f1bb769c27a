import { expect, test } from "vitest";
import type { Schema } from "../api/client";
import { fold, type Picture } from "./fold";
import { inScope, outline } from "./outline";

/** `get[i]` → `clean[i]` → a join → `merge` and `report`, over many branches. */
function branches(count: number) {
  const items = Array.from({ length: count }, (_, i) => i);
  const nodes: Schema<"GraphNode">[] = [
    ...items.map((i) => ({ id: `get[${i}]`, stage: 1, items: [`${i}`] })),
    ...items.map((i) => ({ id: `clean[${i}]`, stage: 1, items: [`${i}`], parents: [i] })),
    { id: "<clean>", stage: 1, join: true, parents: items.map((i) => count + i) },
    { id: "merge", stage: 2, parents: [2 * count] },
    { id: "report", stage: 2, parents: [2 * count] },
  ];
  return outline({ version: 1, nodes });
}

const links = (picture: Picture | null) => picture?.links.map(({ source, target }) => `${source} > ${target}`);

test("a small run shows every task, with one dot for a join", () => {
  expect(links(fold(branches(2).tasks, new Set()))).toEqual([
    "task:get[0] > task:clean[0]",
    "task:get[1] > task:clean[1]",
    "task:clean[0] > join:<clean>",
    "task:clean[1] > join:<clean>",
    "join:<clean> > task:merge",
    "join:<clean> > task:report",
  ]);
});

test("a large run is folded by stage, and an open stage by task", () => {
  const { tasks } = branches(2500);
  expect(links(fold(tasks, new Set()))).toEqual(["stage:1 > stage:2"]);
  expect(links(fold(tasks, new Set(["stage:1"])))).toEqual(["family:get > family:clean", "family:clean > stage:2"]);
});

test("a fold that is too large to draw does not open", () => {
  expect(fold(branches(2500).tasks, new Set(["stage:1", "family:get"]))).toBeNull();
});

test("neighbours are found through joins", () => {
  const near = inScope(branches(3), { near: "clean[1]" });
  expect(near.map((node) => node.id)).toEqual(["get[1]", "clean[1]", "merge", "report"]);
});

test("a task with thousands of neighbours stays out of their fold", () => {
  const near = inScope(branches(2500), { near: "merge" });
  expect(links(fold(near, new Set(), "merge"))).toEqual(["stage:1 > task:merge"]);
});
