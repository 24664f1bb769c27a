import { expect, test } from "vitest";
import { withDate, withoutDate } from "./days";

test("a date between two entries joins them, across a month's end", () => {
  expect(withDate(["2026-09-29..2026-09-30", "2026/10/2", "2026-12-25"], "2026-10-01")).toEqual([
    "2026-09-29..2026-10-02",
    "2026-12-25",
  ]);
});

test("taking a date out splits its range and leaves other entries as typed", () => {
  const entries = ["20260101", "2026-10-01..2026-10-07", "soon"];
  expect(withoutDate(entries, "2026-10-02")).toEqual(["20260101", "2026-10-01", "2026-10-03..2026-10-07", "soon"]);
  expect(withoutDate(entries, "2026-01-01")).toEqual(entries.slice(1));
});
