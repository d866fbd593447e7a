import { useReactFlow } from "@xyflow/react";
import { type RefObject, useEffect } from "react";
import { drawnId } from "./drawing";

/** The canvas's buttons are at the bottom. */
const MARGINS = { left: 16, top: 16, right: 16, bottom: 60 };

/** Pans as little as is needed to show a step when it is chosen, and when a panel narrows the canvas. */
export function useInView(frame: RefObject<HTMLElement | null>, step: string | undefined) {
  const flow = useReactFlow();
  useEffect(() => {
    const canvas = frame.current;
    if (!canvas || step === undefined) return;
    let waiting = 0;
    function pan() {
      const node = canvas?.querySelector(`[data-id="${drawnId("steps", step ?? "")}"]`)?.getBoundingClientRect();
      const room = canvas?.getBoundingClientRect();
      if (!node || !room?.height) return;
      const { x, y, zoom } = flow.getViewport();
      const needed = (near: "left" | "top", far: "right" | "bottom") =>
        Math.max(room[near] + MARGINS[near] - node[near], Math.min(0, room[far] - MARGINS[far] - node[far]));
      const [right, down] = [needed("left", "right"), needed("top", "bottom")];
      if (right || down) flow.setViewport({ x: x + right, y: y + down, zoom });
    }
    // A frame later, when a step that was just added has been drawn.
    const observer = new ResizeObserver(() => {
      waiting = requestAnimationFrame(pan);
    });
    observer.observe(canvas);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(waiting);
    };
  }, [frame, step, flow]);
}
