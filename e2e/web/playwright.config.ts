import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import path from "node:path";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find((file) => existsSync(file));
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set DAYBREAK_CHROMIUM to its path.");
  return found;
}

export default defineConfig({
  workers: 2,
  forbidOnly: true,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  outputDir: "results",
  use: {
    locale: "en-US",
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.DAYBREAK_CHROMIUM ?? findChromium(), args: ["--disable-gpu"] },
  },
  projects: [
    // In a dialog that is still zooming open, a control can move away between press and release.
    { name: "tests", testMatch: "*.spec.ts", use: { contextOptions: { reducedMotion: "reduce" } } },
    { name: "bench", testMatch: "*.bench.ts", timeout: 600_000, workers: 1 },
  ],
});
