import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Button, Segmented } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schema, unwrap } from "../api/client";
import { useWords } from "../i18n/words";
import { AttemptEvents, AttemptValues } from "../logs/AttemptParts";
import { Figures } from "../logs/Figures";
import { LogViewer } from "../logs/LogViewer";
import { Blank } from "../ui/Blank";
import { column, useColumns } from "../ui/columns";
import { List } from "../ui/List";
import { Loading } from "../ui/Loading";
import { ProblemAlert } from "../ui/ProblemAlert";
import { useT } from "./texts";
import { useRunAddress } from "./view";

type Attempt = Schema<"Attempt">;

/** A task's attempts, and the log, values and events of one: the latest that ran, unless another is chosen. */
export function TaskAttempts({ run, task }: { run: number; task: Schema<"RunTask"> }) {
  const t = useT();
  const w = useWords();
  const shared = useColumns();
  const [address, change] = useRunAddress();
  const [tab, setTab] = useState("log");
  const { data, error } = useQuery({
    queryKey: ["attempts", run, task.id, task.attempt, task.state],
    queryFn: () => unwrap(api.GET("/attempts", { params: { query: { run, task: task.id, limit: 1000 } } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!data) return error ? <ProblemAlert error={error} /> : <Loading />;
  const attempts = data.items;
  const attempt =
    attempts.find(({ id }) => id === Number(address.attempt)) ??
    attempts.find(({ kind }) => kind !== "decision") ??
    attempts[0];
  if (!attempt) return <Blank text={t("noAttempts")} />;

  const nameOf = ({ kind, number }: Attempt) =>
    kind === "run" ? t("attemptNumber", { number }) : kind === "undo" ? w("undo") : t("decision");
  const choose = (other: Attempt) => {
    change({ attempt: String(other.id) });
    setTab("log");
  };
  const tabs = [
    { value: "log", label: w("log") },
    { value: "attempts", label: `${t("attempts")} (${attempts.length})` },
    { value: "values", label: t("values") },
    { value: "events", label: t("events") },
  ];
  return (
    <>
      <Figures attempt={attempt} />
      <div className="row task-tabs">
        <Segmented value={tab} onChange={setTab} options={tabs} />
        <Link className="push" to={`/logs/${attempt.id}`} title={t("ownPage")}>
          {nameOf(attempt)}
        </Link>
      </div>
      {tab === "log" && <LogViewer key={attempt.id} attempt={attempt.id} />}
      {tab === "values" && <AttemptValues attempt={attempt} />}
      {tab === "events" && <AttemptEvents attempt={attempt} />}
      {tab === "attempts" && (
        <List<Attempt>
          items={attempts}
          pageSize={10}
          rowKey={({ id }) => id}
          empty={null}
          columns={[
            column(t("attempt"), (other) => (
              <Button size="small" type="link" onClick={() => choose(other)}>
                {nameOf(other)}
              </Button>
            )),
            shared.attemptState,
            column(w("cause"), ({ cause }) => w(`cause.${cause}`)),
            shared.started(),
            shared.duration(),
            shared.attemptDetails,
          ]}
        />
      )}
    </>
  );
}
