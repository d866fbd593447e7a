import { useDidUpdate, useWindowEvent } from "@mantine/hooks";
import { useEffect, useMemo, useReducer, useState, useSyncExternalStore } from "react";
import { refresh } from "@/api/client";
import { useAddress } from "@/shared/address";
import { useMayChange, useUser } from "@/shared/session/user";
import type { Catalogue } from "@/shared/workflow/catalogue";
import type { Draft } from "@/shared/workflow/document";
import classes from "./builder.module.css";
import { Canvas } from "./Canvas";
import { type Editing, EditingContext, NOTHING } from "./editing";
import { labelsOf } from "./graph";
import { begun, type History, type Move, moved } from "./history";
import { Palette } from "./Palette";
import { isWide, placed } from "./placing";
import { ResultDock } from "./ResultDock";
import { SaveNotice } from "./SaveNotice";
import { StepPanel } from "./StepPanel";
import { Saver, type Stored } from "./saver";
import { Toolbar } from "./Toolbar";
import { useChecks } from "./useChecks";
import { useRunning } from "./useRunning";
import { useShortcuts } from "./useShortcuts";
import { WorkflowPanel } from "./WorkflowPanel";

type Props = {
  opened: { draft: Draft; stored?: Stored };
  catalogue: Catalogue;
  stashKey: (stored?: Stored) => string;
  /** Is told what the address should hold. */
  onPlace: (workflow: number | undefined, step: string | undefined) => void;
};

export function Editor({ opened, catalogue, stashKey, onPlace }: Props) {
  const [saver] = useState(() => new Saver(placed(opened.draft, catalogue), opened.stored, stashKey));
  const saving = useSyncExternalStore(saver.subscribe, saver.current);
  const { name } = useUser();
  const mayEdit = useMayChange(saving.stored?.owner ?? name);
  const [history, move] = useReducer((old: History, next: Move) => moved(old, next, catalogue), saver.first, begun);
  const draft = history.present;
  const [address] = useAddress();
  const [selection, select] = useState({ ...NOTHING, steps: address.getAll("step") });
  const [shown, setShown] = useState({
    palette: !isWide(draft.document),
    inputs: !address.has("run") && draft.document.nodes.length > 0,
  });
  const step =
    selection.steps.length === 1 ? draft.document.nodes.find(({ id }) => id === selection.steps[0]) : undefined;
  const workflow = saving.stored?.id;

  const { runs, start } = useRunning({
    workflow,
    origin: Number(address.get("run")) || undefined,
    listedUnder: async () => workflow ?? (await saver.ensured()).id,
    onProblem(at) {
      select({ ...NOTHING, steps: at === null ? [] : [at] });
      if (at === null) setShown({ ...shown, inputs: true });
    },
  });
  const editing: Editing = {
    ...{ draft, catalogue, mayEdit, selection, select },
    labels: useMemo(() => labelsOf(draft.document, catalogue), [draft.document, catalogue]),
    checks: useChecks(draft, runs),
    change: (change) => mayEdit && move({ change, time: performance.now() }),
  };

  useShortcuts(editing, move);
  useEffect(() => saver.edited(draft), [saver, draft]);
  useEffect(() => () => void saver.flush().then(() => refresh("/api/workflows")), [saver]);
  useWindowEvent("beforeunload", (event) => {
    saver.stash();
    if (saving.state !== "saved") event.preventDefault();
  });
  useDidUpdate(() => onPlace(workflow, step?.id), [workflow, step?.id]);

  return (
    <EditingContext value={editing}>
      <div className={classes.editor}>
        <title>{`${draft.document.name || "Untitled"} · Yieldminer`}</title>
        <Toolbar
          {...{ saver, saving, history, move, start }}
          shown={{ ...shown, inputs: shown.inputs && !step }}
          onShow={(next) => {
            if (next.inputs) select(NOTHING);
            setShown({ ...shown, ...next });
          }}
        />
        <SaveNotice {...{ saver, saving }} />
        <div className={classes.bench}>
          {mayEdit && shown.palette && <Palette />}
          <Canvas focus={step?.id} />
          {step ? (
            <StepPanel key={step.id} {...{ step, start }} />
          ) : (
            shown.inputs && <WorkflowPanel onClose={() => setShown({ ...shown, inputs: false })} />
          )}
        </div>
        {step && <ResultDock step={step.id} />}
      </div>
    </EditingContext>
  );
}
