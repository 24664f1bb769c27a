import { describe, expect, test } from "vitest";
import {
  earlier,
  endOf,
  follow,
  later,
  type LogWindow,
  maxPieces,
  pieceSize,
  type ReadRange,
  seek,
  startOf,
  tail,
} from "./logWindow";

function logOf(text: () => string): ReadRange {
  return (offset, length) => {
    const all = new TextEncoder().encode(text());
    return Promise.resolve({ offset, bytes: all.subarray(offset, offset + length), size: all.length, complete: false });
  };
}

const textOf = (window: LogWindow) => window.pieces.map((piece) => piece.text).join("");

const logs = {
  "short lines": Array.from({ length: 20_000 }, (_, i) => `加载成功 ${i}\n`).join(""),
  "one long line": "加载a😀".repeat(40_000),
  "empty lines": "\n".repeat(300_000),
  "long lines and no last newline": `a\n${"数".repeat(50_000)}\nb\n${"é".repeat(70_000)}`,
};

describe.each(Object.entries(logs))("a log of %s", (_, text) => {
  const read = logOf(() => text);

  test("is read whole from the start, in a window of bounded size", async () => {
    let window = await seek(read, 0, true);
    let seen = textOf(window);
    while (endOf(window) < window.size) {
      window = await later(read, window);
      seen += window.pieces.at(-1)?.text;
      expect(window.pieces.length).toBeLessThanOrEqual(maxPieces);
    }
    expect(seen === text).toBe(true);
  });

  test("is read whole from the end", async () => {
    let window = await tail(read);
    let seen = textOf(window);
    while (startOf(window) > 0) {
      window = await earlier(read, window);
      seen = window.pieces[0]?.text + seen;
    }
    expect(seen === text).toBe(true);
  });
});

test("following completes a half-written line", async () => {
  let text = "";
  const read = logOf(() => text);
  let window = await tail(read);
  for (const more of ["loading", " 50%\n", "x\n".repeat(pieceSize / 2), "done"]) {
    text += more;
    window = await follow(read, window);
    expect(textOf(window) === text).toBe(true);
  }
});

test("following skips to the end of a flood", async () => {
  let text = "first\n";
  const read = logOf(() => text);
  const window = await tail(read);
  text += `${"flood\n".repeat(200_000)}last\n`;
  const next = await follow(read, window);
  expect(textOf(next)).toMatch(/^flood\n[^]*last\n$/);
  expect(next.pieces).toHaveLength(1);
});

test("terminal colours and carriage returns are left out", async () => {
  expect(textOf(await tail(logOf(() => "\x1b[1;31mfailed\x1b[0m\r\n10%\r20%\n")))).toBe("failed\n10%\n20%\n");
});
