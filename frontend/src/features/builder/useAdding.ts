import { useReactFlow, useReactFlowStoreApi } from "@xyflow/react";
import type { StepType } from "@/shared/workflow/catalogue";
import type { Point } from "@/shared/workflow/document";
import { own } from "@/shared/workflow/values";
import { NOTHING, useEditing } from "./editing";
import { freeName } from "./graph";
import { freePlace, sizeOf } from "./placing";

/** The type of data that is dragged from the palette. */
export const DRAGGED = "application/x-yieldminer-step";

const ROW = 100;

export function useAdding() {
  const { draft, catalogue, selection, change, select } = useEditing();
  const { document } = draft;
  const flow = useReactFlow();
  const { optionsStore } = useReactFlowStoreApi();

  /** The corner of a step whose middle is at this point of the screen; by default in the canvas's upper part. */
  function cornerAt(type?: StepType, screen?: Point): Point {
    const { x = 0, y = 0, width = 0, height = 0 } = optionsStore.getState().domNode?.getBoundingClientRect() ?? {};
    const middle = flow.screenToFlowPosition(screen ?? { x: x + width / 2, y: y + height / 6 });
    return { x: Math.round(middle.x - sizeOf(type).width / 2), y: Math.round(middle.y - sizeOf(type).height / 2) };
  }

  return {
    /** Where it is dropped, or else below the selected step and linked to it. */
    addStep(type: StepType, dropped?: Point) {
      const after = !dropped && selection.steps.length === 1 ? selection.steps[0] : undefined;
      const above = after === undefined ? undefined : own(document.layout.positions, after);
      const wanted = above ? { x: above.x, y: above.y + (type.ports.length ? ROW : 0) } : cornerAt(type, dropped);
      const step = freeName(
        type.title,
        document.nodes.map(({ id }) => id),
      );
      const at = dropped ? wanted : freePlace(document, catalogue, type, wanted);
      change({ kind: "add", step, type: type.name, at, after: above && after });
      select({ ...NOTHING, steps: [step] });
    },
    addNote() {
      const id = freeName("note", Object.keys(document.layout.notes));
      change({ kind: "note", id, note: cornerAt() });
      select({ ...NOTHING, notes: [id] });
    },
  };
}
