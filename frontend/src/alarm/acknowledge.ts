import { useMutation, useQueryClient } from "@tanstack/react-query";
import { api, type Schema, unwrap } from "../api/client";

export function useAcknowledge() {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (body: Schema<"AcknowledgeRequest">) => unwrap(api.POST("/alarms/acknowledge", { body })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["alarms"] }),
  });
}
