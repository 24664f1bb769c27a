import { Checkbox } from "antd";
import dayjs from "dayjs";
import { Link } from "react-router";
import { api, type Schema, unwrap } from "../api/client";
import { useWords } from "../i18n/words";
import { column, useColumns } from "../ui/columns";
import { DateRangeField, StateField } from "../ui/fields";
import { useFilters } from "../ui/filters";
import { Panel } from "../ui/Page";
import { PagedList } from "../ui/PagedList";
import { taskStates } from "../ui/State";
import { type TaskFilter, TaskFilters } from "./TaskFilters";
import { useT } from "./texts";

/** Midnight in the browser's zone, some days after a date. */
function midnight(date: string | undefined, days: number) {
  return date ? dayjs(date).add(days, "day").format() : undefined;
}

/** Every attempt, newest first. */
export function Component() {
  const t = useT();
  const w = useWords();
  const shared = useColumns();
  const [{ task, command, date, from, to, state, warning }, change] = useFilters<
    TaskFilter | "from" | "to" | "state" | "warning"
  >();
  const query = {
    task,
    command,
    date,
    state: taskStates.find((known) => known === state),
    warning: warning ? true : undefined,
    started_from: midnight(from, 0),
    started_before: midnight(to, 1),
  };
  const filtered = Object.values(query).some(Boolean);
  const filters = (
    <>
      <TaskFilters />
      <DateRangeField
        allowEmpty
        placeholder={[t("ranFrom"), t("ranTo")]}
        value={[from, to]}
        onChange={(range) => change({ from: range?.[0], to: range?.[1] })}
      />
      <StateField among={taskStates} value={query.state} onChange={(state) => change({ state })} />
      <Checkbox
        checked={Boolean(warning)}
        onChange={(event) => change({ warning: event.target.checked ? "true" : "" })}
      >
        {t("onlyWarnings")}
      </Checkbox>
      {filtered && <Link to="/logs">{w("clearFilters")}</Link>}
    </>
  );
  return (
    <Panel extra={filters}>
      <PagedList<Schema<"Attempt">>
        queryKey={["history", "attempts", query]}
        read={(page) => unwrap(api.GET("/attempts", { params: { query: { ...query, ...page } } }))}
        rowKey={({ id }) => id}
        empty={filtered ? w("noMatch") : t("noHistory")}
        columns={[
          shared.task(),
          shared.run(),
          shared.attemptState,
          shared.started(),
          shared.ended(),
          shared.duration(),
          shared.attemptDetails,
          column(
            w("log"),
            ({ id, kind }) =>
              kind !== "decision" && (
                <Link className="figure" to={`/logs/${id}`}>
                  {w("log")}
                </Link>
              ),
          ),
        ]}
      />
    </Panel>
  );
}
