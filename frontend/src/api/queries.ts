import { QueryClient, useQuery } from "@tanstack/react-query";
import { allPages, api, ApiError, unwrap } from "./client";

/**
 * The first part of a query's key says when it is read again: `definitions`, `alarms` and `system` when those change,
 * `monitor` and `history` when any run changes, `["run", id]` when that run does, and all after a reconnection.
 */
export function createQueryClient() {
  return new QueryClient({
    defaultOptions: {
      queries: {
        // The browser's idea of being online says nothing about a server on a closed network.
        networkMode: "always",
        refetchOnWindowFocus: false,
        retry: (failures, error) => failures < 1 && error instanceof ApiError && error.problem.status === 0,
      },
      mutations: { networkMode: "always" },
    },
  });
}

export function useSystem() {
  return useQuery({ queryKey: ["system"], queryFn: () => unwrap(api.GET("/system")) });
}

export function useSettings() {
  return useQuery({ queryKey: ["definitions", "settings"], queryFn: () => unwrap(api.GET("/settings")) });
}

/** Every command, without its tasks. */
export function useCommands() {
  return useQuery({
    queryKey: ["definitions", "all-commands"],
    queryFn: () => allPages((cursor) => unwrap(api.GET("/commands", { params: { query: { cursor, limit: 1000 } } }))),
  });
}
