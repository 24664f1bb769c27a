import { graphlib, layout } from "@dagrejs/dagre";

export interface Box {
  id: string;
  width: number;
  height: number;
}

/** Lays boxes out from left to right along the edges, and gives the top left corner of each. Fit for a few hundred. */
export function layoutGraph(boxes: Box[], edges: { source: string; target: string }[]) {
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 16, ranksep: 48 });
  // Dagre keeps nodes in plain objects, where a task named "constructor" would clash.
  const key = (id: string) => `n:${id}`;
  for (const { id, width, height } of boxes) graph.setNode(key(id), { width, height });
  for (const { source, target } of edges) {
    if (graph.hasNode(key(source)) && graph.hasNode(key(target))) graph.setEdge(key(source), key(target), {});
  }
  layout(graph);
  return new Map(
    boxes.map(({ id, width, height }) => {
      const centre = graph.node(key(id)) as { x: number; y: number };
      return [id, { x: centre.x - width / 2, y: centre.y - height / 2 }];
    }),
  );
}
