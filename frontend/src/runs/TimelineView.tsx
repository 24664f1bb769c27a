import dayjs from "dayjs";
import { useMemo } from "react";
import { useWords } from "../i18n/words";
import { Blank } from "../ui/Blank";
import { formatDuration, formatTime } from "../ui/format";
import { StateIcon, tone } from "../ui/State";
import { useNow } from "../ui/Time";
import { Rows } from "./Rows";
import { TaskButton } from "./TaskButton";
import { useT } from "./texts";
import { useOpenTask, useRunAddress, type ViewProps } from "./view";

const ticks = [0, 0.25, 0.5, 0.75, 1];

/** A Gantt chart of each task's latest attempt, in the order in which they began. */
export function TimelineView({ nodes, tasks }: ViewProps) {
  const t = useT();
  const w = useWords();
  const openTask = useOpenTask();
  const [{ task: selected }] = useRunAddress();
  const spans = useMemo(
    () =>
      nodes
        .flatMap((node) => {
          const task = tasks.get(node.id);
          if (!task?.started_at) return [];
          return {
            node,
            task,
            from: Date.parse(task.started_at),
            to: task.ended_at ? Date.parse(task.ended_at) : undefined,
          };
        })
        .sort((a, b) => a.from - b.from),
    [nodes, tasks],
  );
  const now = useNow(spans.some((span) => !span.to));
  if (!spans[0]) return <Blank text={t("noneBegun")} />;

  const begin = spans[0].from;
  const length = spans.reduce((longest, { from, to }) => Math.max(longest, (to ?? Math.max(now, from)) - begin), 1);
  const share = (milliseconds: number) => `${(100 * Math.max(0, milliseconds)) / length}%`;
  const tickFormat = length < 8000 ? "HH:mm:ss.SSS" : length < 86_400_000 ? "HH:mm:ss" : "MM-DD HH:mm";
  const axis = (
    <span className="axis figure">
      {ticks.map((tick) => (
        <span key={tick}>{dayjs(begin + tick * length).format(tickFormat)}</span>
      ))}
    </span>
  );
  return (
    <Rows
      label={t("view.timeline")}
      items={spans}
      idOf={({ node }) => node.id}
      selected={selected}
      columns="minmax(180px, 1fr) 84px minmax(440px, 4fr)"
      head={[w("task"), w("duration"), axis]}
      cells={({ node, task, from, to = now }) => [
        <>
          <StateIcon state={task.state} /> <TaskButton task={node} onOpen={openTask} />
        </>,
        <span className="figure">{formatDuration(to - from)}</span>,
        <span className="lane">
          <span
            className={tone(task.state)}
            title={`${formatTime(task.started_at)} – ${formatTime(task.ended_at)}`}
            style={{ left: share(from - begin), width: share(to - from) }}
          />
        </span>,
      ]}
    />
  );
}
