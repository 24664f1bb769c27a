import { groupBy, type Node } from "./outline";

/** One thing in the picture: a task, a join, or a fold of a stage or of one task's expansions. */
export interface Box {
  id: string;
  kind: "task" | "join" | "stage" | "family";
  first: Node;
  nodes: Node[];
}

export interface Link {
  source: string;
  target: string;
  /** It stands for relations between folds or through a join, not for one `after`. */
  implied: boolean;
}

export interface Picture {
  boxes: Box[];
  links: Link[];
}

/** Up to this many tasks are drawn without folds. */
const few = 60;
/** Past these sizes a picture is slow to lay out and no help to read. */
const most = { boxes: 250, links: 600 };

/**
 * Makes the picture of some tasks. Many are folded by stage, and within an open stage by the task that they were
 * expanded from. `open` holds the ids of opened folds; `pinned` is never folded. Gives null if it is still too large.
 */
export function fold(nodes: Node[], open: ReadonlySet<string>, pinned?: string): Picture | null {
  const unfolded = nodes.length <= few && draw(nodes, () => "task");
  if (unfolded) return unfolded;
  const kind = (stagesOpen: boolean) => (node: Node) => {
    if (node.id === pinned) return "task";
    if (!stagesOpen && !open.has(boxId("stage", node))) return "stage";
    return node.items?.length && !open.has(boxId("family", node)) ? "family" : "task";
  };
  const oneStage = nodes.every((node) => node.stage === nodes[0]?.stage);
  return draw(nodes, kind(oneStage)) ?? (open.size === 0 ? draw(nodes, kind(false)) : null);
}

function boxId(kind: Box["kind"], node: Node) {
  return `${kind}:${kind === "stage" ? node.stage : kind === "family" ? node.family : node.id}`;
}

function draw(nodes: Node[], kindOf: (node: Node) => Box["kind"]): Picture | null {
  const boxes: Box[] = [];
  const boxOf = new Map<Node, Box>();
  for (const [id, members] of groupBy(nodes, (node) => [boxId(kindOf(node), node)])) {
    const first = members[0]!;
    const box: Box = { id, kind: members.length === 1 ? "task" : kindOf(first), first, nodes: members };
    for (const member of members) boxOf.set(member, box);
    boxes.push(box);
  }
  if (boxes.length > most.boxes) return null;

  const links = new Map<string, Link>();
  function link(source: Box, target: Box, implied: boolean) {
    const key = `${source.id}\n${target.id}`;
    if (source !== target && (!implied || !links.has(key)))
      links.set(key, { source: source.id, target: target.id, implied });
  }
  const joins = new Set<Node>();
  for (const [node, box] of boxOf) {
    for (const parent of node.parents) {
      const source = boxOf.get(parent);
      if (source) link(source, box, source.kind !== "task" || box.kind !== "task");
      else if (parent.join) joins.add(parent);
    }
  }
  for (const join of joins) {
    const drawn = (side: Node[]) => [...new Set(side.flatMap((node) => boxOf.get(node) ?? []))];
    const sources = drawn(join.parents);
    const targets = drawn(join.children).filter((box) => !sources.includes(box));
    if (sources.length > 1 && targets.length > 1) {
      const dot: Box = { id: boxId("join", join), kind: "join", first: join, nodes: [] };
      boxes.push(dot);
      for (const source of sources) link(source, dot, true);
      for (const target of targets) link(dot, target, true);
    } else {
      for (const source of sources) for (const target of targets) link(source, target, true);
    }
  }
  return links.size > most.links ? null : { boxes, links: withoutDetours([...links.values()]) };
}

/** Leaves out each implied link that the others already show as a longer path. */
function withoutDetours(links: Link[]): Link[] {
  const from = new Map(links.map(({ source }) => [source, new Set<string>()]));
  for (const { source, target } of links) from.get(source)?.add(target);
  return links.filter(({ source, target, implied }) => {
    if (!implied) return true;
    from.get(source)?.delete(target);
    const reached = new Set([source]);
    for (const id of reached) from.get(id)?.forEach((next) => reached.add(next));
    if (!reached.has(target)) from.get(source)?.add(target);
    return !reached.has(target);
  });
}
