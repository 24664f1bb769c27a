import { readFile } from "node:fs/promises";
import { type Daybreak, expect, test } from "./daybreak";
import { button, panel } from "./screens";

/** Three nights, of which the second fails. */
async function nights(daybreak: Daybreak) {
  const extract = { id: "extract", history: { columns: ["rows"] }, run: `echo "ROWS=$DATA_YMD" > "$DAYBREAK_OUTPUT"` };
  const load = { id: "load", after: ["extract"], run: `test "$DATA_YMD" != 20260102`, allow_failure: true };
  await daybreak.apply({ commands: [{ id: "cards", tasks: [extract, load] }] });
  for (const day of [1, 2, 3])
    await daybreak.rested((await daybreak.start("cards", { data_date: `2026-01-0${day}` })).id);
}

test("outputs are columns that are filtered and exported, and an admin deletes by filter", async ({
  page,
  daybreak,
}) => {
  await nights(daybreak);
  await daybreak.open(page, "/logs");
  const rows = page.locator("tbody tr");
  await expect(page.getByRole("columnheader", { name: "rows" })).toBeVisible();
  await page.getByLabel("Output, as rows=0").fill("rows=20260102");
  await expect(rows).toHaveText([/extract.*20260102/]);

  await button(page, "Export").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "CSV" }).click(),
  ]);
  expect(await readFile(await download.path(), "utf8")).toMatch(/^\ufeffid,.*,rows\n3,daybreak,.*,20260102\n$/);

  await button(page, "Delete…").click();
  await expect(page.getByRole("dialog")).toContainText("To be deleted: attempts 1,");
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.getByRole("link", { name: "Clear filters" }).click();
  await expect(rows).toHaveCount(5);

  await daybreak.open(page, "/logs?task=load", "editor");
  await expect(rows).toHaveCount(3);
  await expect(button(page, "Delete…")).toHaveCount(0);
});

test("trends are charts whose code loads only with them, and daily logs are read", async ({ page, daybreak }) => {
  await nights(daybreak);
  const scripts: string[] = [];
  page.on("request", (request) => scripts.push(request.url()));
  await daybreak.open(page, "/logs");
  await expect(page.locator("tbody tr")).toHaveCount(6);
  expect(scripts.join()).not.toContain("Trends");
  await page.getByRole("link", { name: "Trends" }).click();
  await expect(panel(page, "Failures")).toContainText("1 of 6 attempts");
  await expect(page.getByRole("img", { name: "Failures" })).toContainText("12-05");
  expect(scripts.join()).toContain("Trends");
  await panel(page, "Slowest tasks").getByRole("link", { name: "load" }).click();
  await expect(panel(page, "Failures")).toContainText("1 of 3 attempts");

  await page.getByRole("link", { name: "Daily logs" }).click();
  await expect(page.getByRole("log")).toContainText("task extract attempt 1 succeeded");
  await page.getByText("Server · Exceptions").click();
  await expect(page.getByRole("log")).toHaveText(/^\S+ \S+ run 2 cards@2026-01-02 task load attempt 4 failed.*\s*$/);
});

test("retention is set in the settings and shown beside the disk use", async ({ page, daybreak }) => {
  await daybreak.open(page, "/logs/server");
  await expect(panel(page, "Starts and stops of the server")).toContainText("Serving");
  await page.getByRole("link", { name: "Change in the settings" }).click();
  await page.getByRole("tab", { name: "Retention" }).click();
  await page.getByLabel("Days to keep logs").fill("30");
  await button(page, "Save").click();
  await expect.poll(() => daybreak.call("GET", "/settings")).toMatchObject({ retention: { logs: 30, attempts: 0 } });
  await page.goto("/logs/server");
  await expect(panel(page, "Kept for")).toContainText("Logs30 days");
});
