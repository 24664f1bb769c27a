import { createContext, use } from "react";
import { api, type Schema, unwrap } from "../api/client";

export interface Target {
  run: number;
  command: string;
  date: string;
}

/** An action on a run, or on one of its tasks. A rollback's task is the one to undo from. */
export type Control = Target &
  ({ action: "resume" | "rollback" | "stop"; task?: string } | { action: Schema<"TaskAction">; task: string });

export type Options = Schema<"ResumeRequest"> & Schema<"RollbackRequest"> & Schema<"TaskRequest">;

export function targetOf(run: Schema<"Run">): Target {
  return { run: run.id, command: run.command, date: run.data_date };
}

export function send({ run, action, task }: Control, body: Options): Promise<Schema<"Run">> {
  const id = String(run);
  if (action === "resume" || action === "rollback") {
    return unwrap(api.POST(`/runs/{id}/${action}`, { params: { path: { id } }, body }));
  }
  if (!task) return unwrap(api.POST("/runs/{id}/stop", { params: { path: { id } }, body }));
  return unwrap(api.POST("/runs/{id}/tasks/{task}/{action}", { params: { path: { id, task, action } }, body }));
}

export const ControlContext = createContext<(control: Control) => void>(() => {});

/** Gives the function that opens an action's preview. Nothing happens until the user confirms it there. */
export function useControl() {
  return use(ControlContext);
}
