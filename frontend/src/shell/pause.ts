import { useMutation, useQueryClient } from "@tanstack/react-query";
import { api, type Schema, unwrap } from "../api/client";

export function useSetPause() {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (body: Schema<"Pause">) => unwrap(api.PUT("/system/pause", { body })),
    onSuccess: (system) => queries.setQueryData(["system"], system),
  });
}
