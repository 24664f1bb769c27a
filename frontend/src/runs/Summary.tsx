import { Button } from "antd";
import { Link } from "react-router";
import type { Schema } from "../api/client";
import { RunForecast } from "../forecast/Forecast";
import { useSay } from "../i18n/say";
import { useWords } from "../i18n/words";
import { Brief } from "../ui/columns";
import { Facts } from "../ui/Facts";
import { Panel } from "../ui/Page";
import { Progress } from "../ui/Progress";
import { StateTag } from "../ui/State";
import { Elapsed, Time } from "../ui/Time";
import { TaskButton } from "./TaskButton";
import { useT } from "./texts";
import type { Tasks } from "./useRun";
import { useOpenTask, useRunAddress } from "./view";

const wrong: Schema<"TaskState">[] = ["failed", "lost"];
const shown = 3;

/** A run's facts, why it stands where it does, and the first tasks that went wrong, each a click from its log. */
export function Summary({ run, tasks }: { run: Schema<"Run">; tasks: Tasks }) {
  const t = useT();
  const w = useWords();
  const say = useSay();
  const openTask = useOpenTask();
  const [, change] = useRunAddress();
  const trouble = [...tasks.values()].filter((task) => wrong.includes(task.state));
  const params = Object.entries(run.params ?? {}).map(([name, value]) => `${name}=${value}`);
  const why = [say(run.why), run.stale && t("staleTasks", { count: run.stale })].filter(Boolean);
  return (
    <Panel>
      <ul className="entries summary">
        <li>
          <Facts
            items={[
              [w("dataDate"), <Link to={`/?date=${run.data_date}`}>{run.data_date}</Link>],
              [w("progress"), <Progress counts={run.counts} total={run.total} />],
              [w("started"), <Time at={run.started_at} />],
              [w("ended"), <Time at={run.ended_at} />],
              [w("duration"), <Elapsed of={run} />],
              [w("cause"), [w(`cause.${run.cause}`), run.started_by].filter(Boolean).join(" · ")],
              [
                t("version"),
                <Link to={`/manage/commands/${encodeURIComponent(run.command)}`}>
                  {t("versionNumber", { version: run.version })}
                </Link>,
              ],
              [t("throughStage"), run.through_stage],
              [t("params"), params.length > 0 && <Brief text={params.join(", ")} />],
            ]}
          />
          {why.map((text) => (
            <p key={text} className="prose">
              {text}
            </p>
          ))}
        </li>
        <RunForecast run={run} />
        {trouble.slice(0, shown).map((task) => (
          <li key={task.id} className="trouble">
            <StateTag state={task.state} />
            <TaskButton task={task} onOpen={openTask} />
            <Brief text={say(task.error ?? task.why)} />
            <Button size="small" onClick={() => openTask(task.id)}>
              {w("log")}
            </Button>
          </li>
        ))}
      </ul>
      {trouble.length > shown && (
        <Button
          type="link"
          onClick={() => change({ view: "table", state: wrong.join(), q: "", stage: "", item: "", near: "" })}
        >
          {t("moreTrouble", { count: trouble.length })}
        </Button>
      )}
    </Panel>
  );
}
