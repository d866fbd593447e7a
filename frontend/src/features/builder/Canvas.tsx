import "@xyflow/react/dist/base.css";
import { Alert, Group, Paper } from "@mantine/core";
import {
  Background,
  type Connection,
  type Edge,
  type OnConnectEnd,
  Panel,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import { Maximize, Minus, Network, Plus, StickyNote, Trash2, Workflow } from "lucide-react";
import { useRef, useState } from "react";
import { Empty } from "@/shared/states";
import type { Link } from "@/shared/workflow/document";
import classes from "./canvas.module.css";
import { undrawn } from "./drawing";
import { useEditing } from "./editing";
import { Wiring } from "./links";
import { NoteNode } from "./NoteNode";
import { arranged } from "./placing";
import { StepNode } from "./StepNode";
import { Tool } from "./Tool";
import { DRAGGED, useAdding } from "./useAdding";
import { useDrawing } from "./useDrawing";
import { useInView } from "./useInView";
import { removeSelected } from "./useShortcuts";

const NODE_TYPES = { step: StepNode, note: NoteNode };
const FIT = { maxZoom: 1, padding: { x: "20px", top: "24px", bottom: "60px" } } as const;

const linkOf = ({ source, target, targetHandle }: Connection | Edge): Link => ({
  from: undrawn(source).id,
  to: undrawn(target).id,
  port: targetHandle,
});

/** `focus` is the step to keep in view. */
export function Canvas({ focus }: { focus: string | undefined }) {
  const editing = useEditing();
  const { draft, catalogue, mayEdit, selection, change } = editing;
  const { document } = draft;
  const wiring = new Wiring(document, catalogue);
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const { addStep, addNote } = useAdding();
  const [refusal, setRefusal] = useState<string>();
  const [startsFilled] = useState(document.nodes.length > 0);
  useInView(frame, focus);

  /** A link may also be dropped anywhere on a step, and then finds its port. */
  const onConnectEnd: OnConnectEnd = (event, { fromHandle, toHandle }) => {
    const { clientX, clientY } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
    const under = window.document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>(".react-flow__node-step");
    const other = toHandle?.nodeId ?? under?.dataset.id;
    if (!fromHandle || !other || other === fromHandle.nodeId) return;
    const [start, end] = [undrawn(fromHandle.nodeId).id, undrawn(other).id];
    let link: Link = { from: end, to: start, port: fromHandle.id };
    if (fromHandle.type === "source")
      link = toHandle?.type === "target" ? { from: start, to: end, port: toHandle.id } : wiring.best(start, end);
    setRefusal(wiring.refusal(link));
    change({ kind: "link", link });
  };

  function tidy() {
    change({ kind: "move", steps: arranged(document, catalogue), notes: {} });
    requestAnimationFrame(() => flow.fitView(FIT));
  }

  return (
    <div ref={frame} className={classes.canvas}>
      <ReactFlow
        {...useDrawing(wiring)}
        aria-label="Canvas"
        nodeTypes={NODE_TYPES}
        fitView={startsFilled}
        fitViewOptions={FIT}
        minZoom={0.1}
        elevateNodesOnSelect={false}
        maxZoom={1.5}
        deleteKeyCode={null}
        selectNodesOnDrag={false}
        connectOnClick={false}
        nodesDraggable={mayEdit}
        nodesConnectable={mayEdit}
        isValidConnection={(connection) => !wiring.refusal(linkOf(connection))}
        onConnectStart={() => setRefusal(undefined)}
        onConnectEnd={onConnectEnd}
        onDragOver={(event) => mayEdit && event.dataTransfer.types.includes(DRAGGED) && event.preventDefault()}
        onDrop={({ dataTransfer, clientX: x, clientY: y }) => {
          const type = catalogue.get(dataTransfer.getData(DRAGGED));
          if (type) addStep(type, { x, y });
        }}
      >
        <Background gap={20} />
        <Panel position="bottom-left">
          <Paper withBorder p={2}>
            <Group gap={0}>
              <Tool label="Zoom in" icon={Plus} onClick={() => flow.zoomIn()} />
              <Tool label="Zoom out" icon={Minus} onClick={() => flow.zoomOut()} />
              <Tool label="Show all" icon={Maximize} onClick={() => flow.fitView(FIT)} />
              {mayEdit && <Tool label="Arrange the steps" icon={Network} onClick={tidy} />}
              {mayEdit && <Tool label="Add a note" icon={StickyNote} onClick={addNote} />}
              {mayEdit && Object.values(selection).some((ids) => ids.length) && (
                <Tool label="Delete what is selected" icon={Trash2} onClick={() => removeSelected(editing)} />
              )}
            </Group>
          </Paper>
        </Panel>
      </ReactFlow>
      {!document.nodes.length && (
        <div className={classes.hint}>
          <Empty icon={Workflow} title="There is no step yet">
            {mayEdit && "Drag one here, starting with the data. Then drag from the dot under a step to the next step."}
          </Empty>
        </div>
      )}
      {refusal && (
        <Paper className={classes.refusal} shadow="md">
          <Alert color="orange" p="xs" withCloseButton closeButtonLabel="Close" onClose={() => setRefusal(undefined)}>
            {refusal}
          </Alert>
        </Paper>
      )}
    </div>
  );
}
