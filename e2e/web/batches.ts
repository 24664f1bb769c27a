import type { Schema } from "../../frontend/src/api/client";

export const day = "2026-01-31";

/** A script that waits until a test creates a file in the working folder. */
export const until = (file: string) => `while [ ! -e ${file} ]; do sleep 0.05; done`;

const step = (id: string, run = "true") => ({
  id,
  run: `${run} && echo ${id} >> done.txt`,
  rollback: { run: `echo undo-${id} >> done.txt` },
});

/** extract → load → report. The load fails until the file `mended` exists. Each step notes itself in done.txt. */
export const cards: Schema<"Command"> = {
  id: "cards",
  name: "Card day-end",
  params: { REGION: "north" },
  tasks: [
    { ...step("extract", 'echo "rows=42" > "$DAYBREAK_OUTPUT"'), stage: 1 },
    {
      ...step("load", 'echo "loading $ROWS rows for $REGION" && echo half way >> "$DAYBREAK_EVENTS" && test -e mended'),
      name: "Load the cards",
      after: ["extract"],
      stage: 2,
      parameters: [{ name: "ROWS", value: "${extract.rows}" }],
    },
    { ...step("report"), after: ["load"], stage: 3 },
  ],
};

/** 39 branches of 130 steps in five stages, and a merge: 5,071 tasks. `action` says what each step does. */
export function branches(action: (step: number) => Schema<"Action">): Schema<"Definitions"> {
  const values = Array.from({ length: 39 }, (_, i) => `0${101 + i}`);
  const steps = Array.from({ length: 130 }, (_, i) => ({
    ...action(i),
    id: `step${i}`,
    stage: 1 + Math.floor(i / 26),
    for_each: ["BRANCH"],
    after: i > 0 ? [`step${i - 1}`] : [],
  }));
  return {
    variables: [{ id: "BRANCH", type: "list", values }],
    commands: [
      {
        id: "branches",
        max_parallel: 32,
        tasks: [...steps, { id: "merge", run: "true", after: ["step129"], stage: 6 }],
      },
    ],
  };
}

/** A task that succeeds without a process, so that thousands end in moments. */
export const instant: Schema<"Action"> = { type: "condition", expression: "True" };
