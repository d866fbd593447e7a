import type { Edge, OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useState } from "react";
import type { Point } from "@/shared/workflow/document";
import { type Drawn, drawnEdges, drawnNodes, reusing, undrawn } from "./drawing";
import { type Editing, type Selection, useEditing } from "./editing";
import type { Wiring } from "./links";

const toggled = (kind: keyof Selection, id: string, selected: boolean) => (old: Selection) => ({
  ...old,
  [kind]: [...old[kind].filter((other) => other !== id), ...(selected ? [id] : [])],
});

/** The canvas's own objects follow the document. A drag changes only them, until it ends. */
export function useDrawing(wiring: Wiring) {
  const editing = useEditing();
  const { change, select } = editing;
  const [drawn, setDrawn] = useState<{ of?: Editing; nodes: Drawn[]; edges: Edge[] }>({ nodes: [], edges: [] });
  if (drawn.of !== editing) {
    const known = new Map(drawn.nodes.map((node) => [node.id, node]));
    const nodes = drawnNodes(editing).map((node) => {
      const old = known.get(node.id);
      return { ...old, ...node, ...(old?.dragging && { position: old.position }) } as Drawn;
    });
    setDrawn({
      of: editing,
      nodes: reusing(drawn.nodes, nodes),
      edges: reusing(drawn.edges, drawnEdges(editing, wiring)),
    });
  }

  const onNodesChange: OnNodesChange<Drawn> = (changes) => {
    setDrawn((old) => ({ ...old, nodes: changes.applyTo(old.nodes) }));
    const moved: Record<"steps" | "notes", [string, Point][]> = { steps: [], notes: [] };
    for (const each of changes) {
      const { kind, id } = undrawn(each.id);
      if (each.type === "select") select(toggled(kind, id, each.selected));
      if (each.type === "position" && each.position && !each.dragging)
        moved[kind].push([id, { x: Math.round(each.position.x), y: Math.round(each.position.y) }]);
    }
    if (moved.steps.length || moved.notes.length)
      change({ kind: "move", steps: Object.fromEntries(moved.steps), notes: Object.fromEntries(moved.notes) });
  };
  const onEdgesChange: OnEdgesChange = (changes) => {
    for (const each of changes) if (each.type === "select") select(toggled("links", each.id, each.selected));
  };
  return { nodes: drawn.nodes, edges: drawn.edges, onNodesChange, onEdgesChange };
}
