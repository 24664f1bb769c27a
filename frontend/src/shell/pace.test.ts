import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { pace } from "./pace";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a lone change is read at once", () => {
  const refresh = vi.fn(() => Promise.resolve());
  pace(refresh, 1000)();
  expect(refresh).toHaveBeenCalledOnce();
});

test("a flood of changes is read once per interval, and the last is not lost", async () => {
  let latest = 0;
  const seen: number[] = [];
  const request = pace(() => Promise.resolve(seen.push(latest)), 1000);
  while (latest < 1000) {
    latest++;
    request();
    await vi.advanceTimersByTimeAsync(10);
  }
  await vi.runAllTimersAsync();
  expect(seen.length).toBeLessThanOrEqual(15);
  expect(seen.at(-1)).toBe(1000);
});

test("a change during a slow read causes one more read after it", async () => {
  const refresh = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 5000)));
  const request = pace(refresh, 1000);
  request();
  request();
  request();
  await vi.advanceTimersByTimeAsync(4000);
  expect(refresh).toHaveBeenCalledOnce();
  await vi.runAllTimersAsync();
  expect(refresh).toHaveBeenCalledTimes(2);
});
