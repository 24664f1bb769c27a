import { Alert, Button, Drawer } from "antd";
import { Link } from "react-router";
import type { Schema } from "../api/client";
import type { Target } from "../control/control";
import { ControlButton } from "../control/ControlButton";
import { FilesLink } from "../files/FilesLink";
import { useSay } from "../i18n/say";
import { useWords } from "../i18n/words";
import { useCan } from "../shell/session";
import { Blank } from "../ui/Blank";
import { Facts } from "../ui/Facts";
import { Failure } from "../ui/Failure";
import { StateTag } from "../ui/State";
import { Elapsed, Time } from "../ui/Time";
import type { Node, Outline } from "./outline";
import { TaskAttempts } from "./TaskAttempts";
import { useT } from "./texts";
import type { Tasks } from "./useRun";
import { useRunAddress } from "./view";

/** Everything about the task that the address names. */
export function TaskDrawer({ target, outline, tasks }: { target: Target; outline: Outline; tasks: Tasks }) {
  const t = useT();
  const [{ task: id }, change] = useRunAddress();
  if (!id) return null;
  const node = outline.byId.get(id);
  const task = tasks.get(id);
  const title = (
    <span className="row prose">
      {id}
      {task && <StateTag state={task.state} warning={Boolean(task.warning)} stale={task.stale} />}
      <span className="muted drawer-name">{node?.name}</span>
    </span>
  );
  return (
    <Drawer open mask={false} size="min(760px, 100vw)" title={title} onClose={() => change({ task: "", attempt: "" })}>
      {node && task ? (
        <TaskDetails key={id} target={target} node={node} task={task} />
      ) : (
        <Blank text={t("unknownTask")} />
      )}
    </Drawer>
  );
}

function TaskDetails({ target, node, task }: { target: Target; node: Node; task: Schema<"RunTask"> }) {
  const t = useT();
  const w = useWords();
  const say = useSay();
  const [, change] = useRunAddress();
  const definition = `/manage/commands/${encodeURIComponent(target.command)}?task=${encodeURIComponent(node.family)}`;
  const why = task.why?.text !== task.error?.text && task.why?.text !== task.warning?.text && task.why;
  const showNeighbours = () =>
    change({ view: "", near: node.id, task: "", attempt: "", q: "", state: "", stage: "", item: "" });
  return (
    <div className="stack task-details">
      {task.error && <Alert type="error" title={<Failure error={task.error} />} />}
      {task.warning && <Alert type="warning" showIcon title={say(task.warning)} />}
      {why && <Alert type="info" title={say(why)} action={<FilesLink date={target.date} why={why} />} />}
      <Facts
        items={[
          [t("type"), node.type],
          [w("stage"), node.stage],
          [w("started"), <Time at={task.started_at} />],
          [w("ended"), <Time at={task.ended_at} />],
          [w("duration"), <Elapsed of={task} />],
          [t("exitCode"), task.exit_code],
        ]}
      />
      <div className="row">
        {task.actions?.map((action) => (
          <ControlButton key={action} size="small" control={{ ...target, action, task: task.id }} />
        ))}
        {task.attempts > 0 && (
          <ControlButton size="small" control={{ ...target, action: "rollback", task: task.id }}>
            {t("rollbackFrom")}
          </ControlButton>
        )}
        <span className="row push">
          <Button size="small" type="link" onClick={showNeighbours}>
            {t("near")}
          </Button>
          <Link to={definition}>{t(useCan("editor") ? "edit" : "definition")}</Link>
        </span>
      </div>
      <TaskAttempts run={target.run} task={task} />
    </div>
  );
}
