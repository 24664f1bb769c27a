import { useFilters } from "../ui/filters";
import type { Node, Scope } from "./outline";
import type { Tasks } from "./useRun";

/** What each view of a run is given: the tasks that pass the filters, and the state of all. */
export interface ViewProps {
  nodes: Node[];
  tasks: Tasks;
}

/** The view, the filters and the open task, which live in the address. */
export function useRunAddress() {
  return useFilters<keyof Scope | "view" | "state" | "task" | "attempt">();
}

/** Gives the function that opens a task's drawer. */
export function useOpenTask() {
  const [, change] = useRunAddress();
  return (task: string) => change({ task, attempt: "" });
}
