import { Handle, type Node, type NodeProps, Position, useReactFlow } from "@xyflow/react";
import { createContext, type FocusEvent, use } from "react";
import { useSay } from "../i18n/say";
import { useWords } from "../i18n/words";
import { present, Progress } from "../ui/Progress";
import { Marks, StateIcon, tone } from "../ui/State";
import type { Box } from "./fold";
import { countStates } from "./outline";
import type { Tasks } from "./useRun";

export type BoxNode = Node<{ box: Box }, "box">;

/** States reach the boxes this way, so that a change of state lays nothing out again. */
export const GraphContext = createContext<{ tasks: Tasks; selected?: string; choose?: (box: Box) => void }>({
  tasks: new Map(),
});

export function sizeOf({ kind }: Box) {
  return kind === "join" ? { width: 10, height: 10 } : { width: 196, height: kind === "task" ? 52 : 92 };
}

export function GraphBox({ id, data: { box } }: NodeProps<BoxNode>) {
  const w = useWords();
  const say = useSay();
  const flow = useReactFlow();
  const { tasks, selected, choose } = use(GraphContext);
  const counts = countStates(box.nodes, tasks);
  const [state = "waiting"] = present(counts);
  const { first, kind } = box;
  const task = kind === "task" ? tasks.get(first.id) : undefined;
  const title =
    kind === "stage" ? w("stageNumber", { stage: first.stage }) : kind === "family" ? first.family : first.id;
  const name =
    kind === "stage" ? [...new Set(box.nodes.map((node) => node.family))].slice(0, 8).join(", ") : first.name;

  function followKeyboard({ target }: FocusEvent) {
    const zoom = flow.getZoom();
    if (target.matches(":focus-visible")) void flow.fitView({ nodes: [{ id }], minZoom: zoom, maxZoom: zoom });
  }

  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {kind === "join" ? (
        <div className="join" />
      ) : (
        <button
          className={`plain box ${tone(state)} ${task ? "" : "box-fold"}`}
          aria-current={task && first.id === selected}
          title={[title, name, say(task?.why)].filter(Boolean).join("\n")}
          onClick={() => choose?.(box)}
          onFocus={followKeyboard}
        >
          <span className="box-line">
            {task && <StateIcon state={state} />}
            <strong className={title.endsWith("]") ? "clip clip-start" : "clip"}>
              <bdi>{title}</bdi>
            </strong>
            <Marks warning={Boolean(task?.warning)} stale={task?.stale} />
            {!task && (
              <span className="box-line push small figure">
                {present(counts)
                  .slice(0, 2)
                  .map((state) => (
                    <span key={state}>
                      <StateIcon state={state} /> {counts[state]}
                    </span>
                  ))}
              </span>
            )}
          </span>
          <span className="clip small muted">
            {task ? [w(`state.${state}`), name].filter(Boolean).join(" · ") : name}
          </span>
          {!task && <Progress counts={counts} total={box.nodes.length} />}
        </button>
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}
