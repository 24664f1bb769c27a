import {
  CheckCircleFilled,
  ClockCircleOutlined,
  CloseCircleFilled,
  ExclamationCircleFilled,
  FastForwardOutlined,
  HistoryOutlined,
  HourglassOutlined,
  MinusCircleOutlined,
  PauseCircleFilled,
  PlayCircleFilled,
  QuestionCircleFilled,
  RollbackOutlined,
  StopOutlined,
  UndoOutlined,
  WarningFilled,
} from "@ant-design/icons";
import { memo } from "react";
import type { Schema } from "../api/client";
import { useWords } from "../i18n/words";
import "./state.css";

export type State = Schema<"TaskState"> | Schema<"RunState">;

/** Each state has a shape of its own as well as a colour. They are listed from the most pressing to the least. */
const looks = {
  failed: [CloseCircleFilled, "bad"],
  lost: [QuestionCircleFilled, "bad"],
  missed: [ExclamationCircleFilled, "bad"],
  stopped: [StopOutlined, "warn"],
  stopping: [HourglassOutlined, "warn"],
  rolling_back: [UndoOutlined, "undo"],
  rolled_back: [RollbackOutlined, "undo"],
  held: [PauseCircleFilled, "warn"],
  paused: [PauseCircleFilled, "warn"],
  running: [PlayCircleFilled, "busy"],
  waiting: [ClockCircleOutlined, "idle"],
  succeeded: [CheckCircleFilled, "good"],
  skipped: [FastForwardOutlined, "idle"],
  bypassed: [MinusCircleOutlined, "idle"],
} as const satisfies Record<State, unknown>;

export const states = Object.keys(looks) as State[];
export const runStates = states.filter(
  (s): s is Schema<"RunState"> => !["lost", "held", "skipped", "bypassed"].includes(s),
);
export const taskStates = states.filter((s): s is Schema<"TaskState"> => s !== "missed" && s !== "paused");

/** The class that sets `--tone` to a state's colour. */
export function tone(state: State) {
  return `tone-${looks[state][1]}`;
}

export const StateIcon = memo(function StateIcon({ state }: { state: State }) {
  const w = useWords();
  const Icon = looks[state][0];
  return <Icon className={`toned ${tone(state)}`} aria-label={w(`state.${state}`)} title={w(`state.${state}`)} />;
});

interface StateTagProps {
  state: State;
  warning?: boolean;
  stale?: boolean;
}

export const StateTag = memo(function StateTag({ state, ...marks }: StateTagProps) {
  const w = useWords();
  const Icon = looks[state][0];
  return (
    <span className="states">
      <span className={`state ${tone(state)}`}>
        <Icon aria-hidden />
        {w(`state.${state}`)}
      </span>
      <Marks {...marks} />
    </span>
  );
});

/** What qualifies a result: a warning, or that it is stale. */
export function Marks({ warning, stale }: Omit<StateTagProps, "state">) {
  const w = useWords();
  return (
    <>
      {warning && <WarningFilled className="toned tone-warn" aria-label={w("warning")} title={w("warning")} />}
      {stale && <HistoryOutlined className="toned tone-warn" aria-label={w("stale")} title={w("stale")} />}
    </>
  );
}

export function RunStateTag({ run }: { run: Schema<"Run"> }) {
  return <StateTag state={run.state} warning={Boolean(run.warnings)} stale={Boolean(run.stale)} />;
}
