import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, type Schema, unwrap } from "../api/client";
import { outline } from "./outline";

export type Tasks = ReadonlyMap<string, Schema<"RunTask">>;

interface LiveRun {
  run: Omit<Schema<"Run">, "tasks">;
  /** A task that has not changed keeps its object, so that its row need not be drawn again. */
  tasks: Tasks;
}

/** Reads a run once in full, and after that only the tasks that have changed. `id` may be COMMAND@DATE. */
export function useRun(id: string) {
  return useQuery({
    queryKey: ["run", Number(id) || id],
    queryFn: async ({ client, queryKey }): Promise<LiveRun> => {
      const known = Number(id) ? client.getQueryData<LiveRun>(queryKey) : undefined;
      const params = { path: { id }, query: { since: known?.run.revision } };
      const { tasks: changed = [], ...run } = await unwrap(api.GET("/runs/{id}", { params }));
      const tasks = new Map(run.partial ? known?.tasks : []);
      for (const task of changed) tasks.set(task.id, task);
      return { run, tasks };
    },
    structuralSharing: false,
    gcTime: 0,
  });
}

/** Reads a run's graph, which changes only when the run moves to another version of its command. */
export function useOutline(id: string, version: number | undefined) {
  const query = useQuery({
    queryKey: ["outline", id],
    queryFn: async () => outline(await unwrap(api.GET("/runs/{id}/graph", { params: { path: { id } } }))),
    staleTime: "static",
    structuralSharing: false,
    gcTime: 0,
  });
  const { data, refetch } = query;
  const outdated = data && version !== undefined && data.version !== version;
  useEffect(() => {
    if (outdated) void refetch();
  }, [outdated, version, refetch]);
  return query;
}
