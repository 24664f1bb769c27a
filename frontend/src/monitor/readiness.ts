import type { Schema } from "../api/client";

/** Sums up a data date over the commands that are due on it or have run for it. */
export function readiness({
  commands,
  attention,
  data_date,
}: Pick<Schema<"Monitor">, "commands" | "attention" | "data_date">) {
  const expected = commands.filter((command) => command.run ?? (command.enabled && command.due));
  const runs = expected.flatMap((command) => command.run ?? []);
  const ready = runs.filter((run) => run.state === "succeeded" && !run.stale);
  const blocked = attention.some((run) => run.data_date === data_date);
  const unready = blocked ? "blocked" : "pending";
  return {
    verdict: expected.length === 0 ? "nothing" : ready.length === expected.length ? "ready" : unready,
    expected: expected.length,
    ready: ready.length,
    warnings: runs.reduce((sum, run) => sum + (run.warnings ?? 0), 0),
    ended: ready.reduce((last, run) => Math.max(last, run.ended_at ? Date.parse(run.ended_at) : 0), 0),
  } as const;
}
