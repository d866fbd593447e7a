import { Graph, layout } from "@dagrejs/dagre";
import type { Catalogue, StepType } from "@/shared/workflow/catalogue";
import type { Document, Draft, Point } from "@/shared/workflow/document";
import { mapValues, own } from "@/shared/workflow/values";
import { freeName } from "./graph";

const GAP = 24;

export function sizeOf(type: StepType | undefined) {
  const ports = type?.ports.length ?? 0;
  return { width: Math.max(192, 64 * ports), height: ports > 1 ? 68 : 52 };
}

/** Positions in rows, so that every link runs downwards. */
export function arranged({ nodes, edges }: Document, catalogue: Catalogue): Record<string, Point> {
  const graph = new Graph().setGraph({ nodesep: GAP, ranksep: 36, edgesep: 10 });
  const keys = new Map(nodes.map(({ id }, place) => [id, `n${place}`]));
  const key = (id: string) => keys.get(id) ?? "";
  for (const { id, type } of nodes) graph.setNode(key(id), sizeOf(catalogue.get(type)));
  for (const { from, to } of edges) graph.setEdge(key(from), key(to), {});
  layout(graph);
  return Object.fromEntries(
    nodes.map(({ id }) => {
      const { x, y, width, height } = graph.node(key(id));
      return [id, { x: Math.round(x - width / 2), y: Math.round(y - height / 2) }];
    }),
  );
}

/** Arranges a document in which a step has no position. */
export function placed(draft: Draft, catalogue: Catalogue): Draft {
  const { document } = draft;
  if (document.nodes.every(({ id }) => own(document.layout.positions, id))) return draft;
  return {
    ...draft,
    document: { ...document, layout: { ...document.layout, positions: arranged(document, catalogue) } },
  };
}

/** Whether it would be too small to read beside the palette. */
export function isWide({ layout }: Document): boolean {
  const places = Object.values(layout.positions).map(({ x }) => x);
  return Math.max(...places) - Math.min(...places) > 900;
}

/** The first place from `wanted` to the right where a step covers no other. */
export function freePlace({ nodes, layout }: Document, catalogue: Catalogue, type: StepType, wanted: Point): Point {
  const [{ width, height }, place] = [sizeOf(type), { ...wanted }];
  const others = nodes.map(({ id, type }) => ({ x: 0, y: 0, ...layout.positions[id], ...sizeOf(catalogue.get(type)) }));
  for (const other of others.sort((first, second) => first.x - second.x)) {
    const isLevel = other.y < place.y + height && place.y < other.y + other.height;
    if (isLevel && other.x < place.x + width && place.x < other.x + other.width) place.x = other.x + other.width + GAP;
  }
  return place;
}

/** A copied part under ids that the document does not use, and a little aside from whatever is in its place. */
export function asNewIn(target: Document, { document: part, values }: Draft): Draft {
  function renamer(taken: string[], ids: string[]) {
    const used = new Set(taken);
    const names = new Map<string, string>();
    for (const id of ids) used.add(names.set(id, freeName(id, used)).get(id) ?? id);
    return (id: string) => names.get(id) ?? id;
  }
  const points = ({ layout }: Document) => [...Object.values(layout.positions), ...Object.values(layout.notes)];
  const occupied = new Set(points(target).map(({ x, y }) => `${x} ${y}`));
  let shift = 0;
  while (points(part).some(({ x, y }) => occupied.has(`${x + shift} ${y + shift}`))) shift += 32;
  function shifted<T extends Point>(things: Record<string, T>, rename: (id: string) => string) {
    const aside = mapValues(things, (thing) => ({ ...thing, x: thing.x + shift, y: thing.y + shift }));
    return Object.fromEntries(Object.entries(aside).map(([id, thing]) => [rename(id), thing]));
  }
  const ids = ({ nodes }: Document) => nodes.map(({ id }) => id);
  const step = renamer(ids(target), ids(part));
  const note = renamer(Object.keys(target.layout.notes), Object.keys(part.layout.notes));
  return {
    document: {
      ...part,
      nodes: part.nodes.map((node) => ({ ...node, id: step(node.id) })),
      edges: part.edges.map((edge) => ({ ...edge, from: step(edge.from), to: step(edge.to) })),
      layout: { positions: shifted(part.layout.positions, step), notes: shifted(part.layout.notes, note) },
    },
    values,
  };
}
