import { expect, test } from "vitest";
import type { Schema } from "../api/client";
import { readiness } from "./readiness";

const data_date = "2026-01-31";

function run(more: Partial<Schema<"Run">>): Schema<"Run"> {
  const fixed = { id: 1, command: "c", reason: "", version: 1, created_at: "", total: 1, counts: {}, at_rest: true };
  return { ...fixed, data_date, state: "succeeded", cause: "time", ...more };
}

function verdict(commands: Partial<Schema<"MonitorCommand">>[], attention: Schema<"Run">[] = []) {
  return readiness({ data_date, attention, commands: commands.map((more) => ({ id: "c", enabled: true, ...more })) })
    .verdict;
}

test("commands that are manual or disabled do not hold the date back", () => {
  expect(verdict([{ run: run({}) }, {}, { due: true, enabled: false }])).toBe("ready");
});

test("a due command that has not started holds the date back", () => {
  expect(verdict([{ run: run({}) }, { due: true }])).toBe("pending");
});

test("a stale success is not ready", () => {
  const stale = run({ stale: 1 });
  expect(verdict([{ run: stale }], [stale])).toBe("blocked");
});

test("a date with nothing to do is not called ready", () => {
  expect(verdict([{}])).toBe("nothing");
});
