import { useWindowEvent } from "@mantine/hooks";
import { documentOf } from "@/shared/workflow/document";
import { jsonOrText } from "@/shared/workflow/TypedInput";
import { isRecord } from "@/shared/workflow/values";
import { type Editing, NOTHING } from "./editing";
import { partOf } from "./graph";
import { Wiring } from "./links";
import { asNewIn, placed } from "./placing";

const isIn = ({ target }: Event, selector: string) => target instanceof Element && target.closest(selector) !== null;
const APART = "[role=dialog], [role=menu], [type=search]";
const TYPING = `input, textarea, ${APART}`;

export function removeSelected({ draft: { document }, catalogue, selection, change, select }: Editing) {
  const { keyOf } = new Wiring(document, catalogue);
  change({
    ...selection,
    kind: "remove",
    links: document.edges.filter((edge) => selection.links.includes(keyOf(edge))),
  });
  select(NOTHING);
}

/** Copying uses the clipboard's events, which unlike its API also exist on plain http. */
export function useShortcuts(editing: Editing, travel: (move: "undo" | "redo") => void) {
  const { draft, catalogue, selection, mayEdit, change, select } = editing;
  const { nodes, layout } = draft.document;
  const hasSelection = Object.values(selection).some((ids) => ids.length);

  useWindowEvent("keydown", (event) => {
    const key = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.key?.toLowerCase()}`;
    if (!mayEdit || isIn(event, APART)) return;
    if (key === "mod+z" || key === "mod+y") travel(key === "mod+y" || event.shiftKey ? "redo" : "undo");
    else if (isIn(event, TYPING)) return;
    else if (key === "mod+a")
      select({ ...NOTHING, steps: nodes.map(({ id }) => id), notes: Object.keys(layout.notes) });
    else if ((key === "delete" || key === "backspace") && hasSelection) removeSelected(editing);
    else return;
    event.preventDefault();
  });

  function copied(event: ClipboardEvent): boolean {
    if (isIn(event, TYPING) || getSelection()?.toString() || !(selection.steps.length + selection.notes.length))
      return false;
    const { document, values } = partOf(draft, new Set(selection.steps), new Set(selection.notes));
    event.clipboardData?.setData("text/plain", JSON.stringify({ ...document, values }));
    event.preventDefault();
    return true;
  }

  useWindowEvent("copy", copied);
  useWindowEvent("cut", (event) => mayEdit && copied(event) && removeSelected(editing));
  useWindowEvent("paste", (event) => {
    const pasted = jsonOrText(event.clipboardData?.getData("text/plain") ?? "");
    if (!mayEdit || isIn(event, TYPING) || !isRecord(pasted) || !Array.isArray(pasted.nodes)) return;
    const values = isRecord(pasted.values) ? pasted.values : {};
    const part = asNewIn(draft.document, placed({ document: documentOf(pasted), values }, catalogue));
    change({ kind: "paste", part });
    select({
      ...NOTHING,
      steps: part.document.nodes.map(({ id }) => id),
      notes: Object.keys(part.document.layout.notes),
    });
  });
}
