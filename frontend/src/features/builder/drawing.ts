import { deepEquals } from "@rjsf/utils";
import type { Edge, Node } from "@xyflow/react";
import type { State } from "@/shared/runs/StateBadge";
import type { StepType } from "@/shared/workflow/catalogue";
import { grouped, own } from "@/shared/workflow/values";
import type { Editing } from "./editing";
import type { Wiring } from "./links";

export type StepData = {
  label: string;
  type?: StepType;
  problem?: string;
  state?: State;
  progress?: number;
  stale?: boolean;
};
export type Drawn = Node<StepData, "step"> | Node<Record<string, never>, "note">;

/** React Flow puts ids into selectors unescaped. */
export const drawnId = (kind: "steps" | "notes", id: string) => `${kind}:${encodeURIComponent(id)}`;

export function undrawn(drawn: string) {
  const [kind, id = ""] = drawn.split(":");
  return { kind: kind as "steps" | "notes", id: decodeURIComponent(id) };
}

export function drawnNodes({ draft: { document }, catalogue, labels, checks, selection }: Editing): Drawn[] {
  const problems = grouped(checks.problems, ({ step }) => step);
  const selected = new Set(selection.steps);
  const notes = Object.entries(document.layout.notes).map(([id, { x, y, text }]): Drawn => {
    const looks = { ariaLabel: `Note: ${text}`, selected: selection.notes.includes(id) };
    return { id: drawnId("notes", id), type: "note", position: { x, y }, data: {}, ...looks };
  });
  const steps = document.nodes.map(({ id, type }): Drawn => {
    const [label, last] = [labels.get(id) ?? id, checks.lastOf(id)];
    const problem = problems.get(id)?.[0]?.whole;
    const ran = last && { state: last.node.state, progress: last.node.progress, stale: last.stale };
    return {
      id: drawnId("steps", id),
      type: "step",
      position: own(document.layout.positions, id) ?? { x: 0, y: 0 },
      data: { label, type: catalogue.get(type), problem, ...ran },
      ariaLabel: label,
      selected: selected.has(id),
    };
  });
  return [...notes, ...steps];
}

export function drawnEdges({ draft: { document }, labels, selection }: Editing, wiring: Wiring): Edge[] {
  const edges = new Map(document.edges.map((link) => [wiring.keyOf(link), link]));
  return [...edges].map(([id, link]) => ({
    id,
    source: drawnId("steps", link.from),
    target: drawnId("steps", link.to),
    targetHandle: wiring.portName(link),
    ariaLabel: `Link from ${labels.get(link.from)} to ${labels.get(link.to)}`,
    selected: selection.links.includes(id),
  }));
}

/** Keeps the objects that have not changed, so that React Flow draws only the others again. */
export function reusing<T extends { id: string }>(old: T[], fresh: T[]): T[] {
  const known = new Map(old.map((each) => [each.id, each]));
  const all = fresh.map((each) => {
    const before = known.get(each.id);
    return before && deepEquals(before, each) ? before : each;
  });
  return all.length === old.length && all.every((each, place) => each === old[place]) ? old : all;
}
