import { CloseOutlined } from "@ant-design/icons";
import {
  Background,
  BaseEdge,
  Controls,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { useEffect, useMemo, useState } from "react";
import { layoutGraph } from "../../ui/layoutGraph";
import { useT } from "../texts/screens";
import { around, type Entry, idOf, withParents } from "./entries";
import type { ViewProps } from "./Relations";
import { TaskSelect } from "./TaskSelect";

/** A larger command is shown in part: `part` tasks around the chosen ones. */
const whole = 100;
const part = 30;
const size = { width: 170, height: 48 };
const fit = { maxZoom: 1, padding: "32px" } as const;

type TaskNode = Node<{ entry: Entry; faulty: boolean; chosen: boolean; open: () => void }>;
type RelationEdge = Edge<{ remove?: () => void }>;

function TaskBox({ id, data, isConnectable }: NodeProps<TaskNode>) {
  const t = useT();
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={isConnectable} />
      <button
        type="button"
        className={`plain task-box${data.faulty ? " faulty" : ""}${data.chosen ? " chosen" : ""}`}
        title={id}
        onClick={data.open}
      >
        <span className="clip">{id}</span>
        <span className="clip muted small">{data.faulty ? t("hasFault") : data.entry.name}</span>
      </button>
      <Handle type="source" position={Position.Right} isConnectable={isConnectable} />
    </>
  );
}

function RelationLine(props: EdgeProps<RelationEdge>) {
  const t = useT();
  const [path, x, y] = getBezierPath(props);
  return (
    <>
      <BaseEdge path={path} markerEnd={props.markerEnd} />
      {props.data?.remove && (
        <EdgeLabelRenderer>
          <button
            type="button"
            className="plain cut nopan"
            style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}
            aria-label={t("removeItem", { what: `${props.source} → ${props.target}` })}
            onClick={props.data.remove}
          >
            <CloseOutlined aria-hidden />
          </button>
        </EdgeLabelRenderer>
      )}
    </>
  );
}

const nodeTypes = { task: TaskBox };
const edgeTypes = { relation: RelationLine };

/** Brings everything into view whenever the layout changes. */
function Fit({ layout }: { layout: unknown }) {
  const { fitView } = useReactFlow();
  useEffect(() => void fitView(fit), [fitView, layout]);
  return null;
}

/** A command's relations as a graph. Dragging from one task to another makes the second wait for the first. */
export default function RelationGraph({ entries, faulty, onOpen, onEdit }: ViewProps) {
  const t = useT();
  const [chosen, setChosen] = useState(() => (entries.length > whole ? entries.slice(0, 1).map(idOf) : []));
  const layout = useMemo(() => {
    const start = chosen.length > 0 ? chosen : entries.slice(0, part).map(idOf);
    const shown = entries.length > whole ? around(entries, start, part) : entries;
    const ids = new Set(shown.map(idOf));
    const links = shown.flatMap((entry) =>
      (entry.after ?? []).filter((parent) => ids.has(parent)).map((source) => ({ source, target: idOf(entry) })),
    );
    return {
      shown,
      links,
      places: layoutGraph(
        [...ids].map((id) => ({ id, ...size })),
        links,
      ),
    };
  }, [entries, chosen]);

  const nodes = layout.shown.map((entry): TaskNode => {
    const id = idOf(entry);
    const data = { entry, faulty: faulty.has(id), chosen: chosen.includes(id), open: () => onOpen(id) };
    return { id, type: "task", position: layout.places.get(id) ?? { x: 0, y: 0 }, ...size, measured: size, data };
  });
  const edges = layout.links.map(({ source, target }): RelationEdge => {
    const remove =
      onEdit && (() => onEdit(withParents(entries, target, (after) => after.filter((id) => id !== source))));
    return {
      id: `${source} ${target}`,
      type: "relation",
      source,
      target,
      markerEnd: { type: MarkerType.ArrowClosed },
      data: { remove },
    };
  });
  return (
    <>
      {entries.length > whole && (
        <div className="row">
          <span className="muted">{t("graphPart", { shown: nodes.length, count: entries.length })}</span>
          <TaskSelect
            className="focus-tasks"
            aria-label={t("showAround")}
            entries={entries}
            value={chosen}
            onChange={setChosen}
          />
        </div>
      )}
      <div className="relation-graph">
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={nodeTypes}
          edgeTypes={edgeTypes}
          nodesDraggable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          nodesConnectable={Boolean(onEdit)}
          connectionRadius={60}
          deleteKeyCode={null}
          minZoom={0.1}
          fitView
          fitViewOptions={fit}
          ariaLabelConfig={{
            "controls.zoomIn.ariaLabel": t("zoomIn"),
            "controls.zoomOut.ariaLabel": t("zoomOut"),
            "controls.fitView.ariaLabel": t("zoomFit"),
          }}
          onConnect={({ source, target }) =>
            onEdit?.(withParents(entries, target, (after) => [...new Set([...after, source])]))
          }
        >
          <Background />
          <Controls showInteractive={false} fitViewOptions={fit} />
          <Fit layout={layout} />
        </ReactFlow>
      </div>
      {onEdit && <span className="muted small">{t("dragHint")}</span>}
    </>
  );
}
