import { useQuery } from "@tanstack/react-query";
import { api, type Schema, unwrap } from "../api/client";

/** A prediction moves with the clock as well as with the runs, so it is read by the clock. */
const refetchInterval = 5000;

export function useForecasts() {
  const queryFn = async () => (await unwrap(api.GET("/forecasts"))).items;
  return useQuery({ queryKey: ["forecasts"], queryFn, refetchInterval }).data ?? [];
}

/** The forecast of a run that has not succeeded. */
export function useForecast({ id, state }: Pick<Schema<"Run">, "id" | "state">, tasks = false) {
  return useQuery({
    queryKey: ["forecasts", id, state, tasks],
    queryFn: () => unwrap(api.GET("/runs/{id}/forecast", { params: { path: { id: String(id) }, query: { tasks } } })),
    enabled: state !== "succeeded",
    refetchInterval,
    structuralSharing: false,
  }).data;
}
