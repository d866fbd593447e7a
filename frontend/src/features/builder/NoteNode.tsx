import type { NodeProps } from "@xyflow/react";
import classes from "./canvas.module.css";
import { undrawn } from "./drawing";
import { useEditing } from "./editing";

export function NoteNode({ id: drawn }: NodeProps) {
  const { draft, mayEdit, change } = useEditing();
  const { id } = undrawn(drawn);
  return (
    <div className={classes.note}>
      Note
      <textarea
        className="nodrag"
        aria-label="Text of the note"
        placeholder="Write here"
        readOnly={!mayEdit}
        value={draft.document.layout.notes[id]?.text ?? ""}
        onChange={({ target }) => change({ kind: "note", id, note: { text: target.value } })}
      />
    </div>
  );
}
