import { Anchor, Button, Group, Text, TextInput, Title, VisuallyHidden } from "@mantine/core";
import { Play, Plus, Redo2, SlidersHorizontal, Square, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { isActive, progressOf, type Run } from "@/shared/runs/run";
import { StateBadge } from "@/shared/runs/StateBadge";
import { useMay, useMayChange } from "@/shared/session/user";
import classes from "./builder.module.css";
import { useEditing } from "./editing";
import type { History, Move } from "./history";
import { MoreMenu } from "./MoreMenu";
import type { Saver, Saving } from "./saver";
import { Tool } from "./Tool";
import type { Start } from "./useRunning";

type Shown = { palette: boolean; inputs: boolean };
type Props = {
  saver: Saver;
  saving: Saving;
  history: History;
  move: (move: Move) => void;
  start: Start;
  shown: Shown;
  onShow: (shown: Partial<Shown>) => void;
};

const SAVING: Record<Saving["state"], string> = {
  saved: "Saved",
  saving: "Saving…",
  away: "Kept in this browser",
  conflict: "Not saved",
  refused: "Not saved",
};

export function Toolbar({ saver, saving, history, move, start, shown, onShow }: Props) {
  const { draft, mayEdit, change, checks } = useEditing();
  const { name, nodes } = draft.document;
  const mayRun = useMay("analyst");
  const isUntouched = !saving.stored && saving.state === "saved";
  const toggle = (part: keyof Shown, label: string, icon: ReactNode) => (
    <Button
      variant={shown[part] ? "light" : "default"}
      size="xs"
      leftSection={icon}
      aria-pressed={shown[part]}
      onClick={() => onShow({ [part]: !shown[part] })}
    >
      {label}
    </Button>
  );
  return (
    <Group className={classes.toolbar} gap="xs" wrap="nowrap">
      <Anchor component={Link} to="/workflows" size="sm">
        Workflows
      </Anchor>
      {mayEdit && <VisuallyHidden component="h1">{name || "Untitled"}</VisuallyHidden>}
      {mayEdit ? (
        <TextInput
          aria-label="Name of the workflow"
          placeholder="Untitled"
          maxLength={200}
          className={classes.name}
          value={name}
          onChange={({ target }) => change({ kind: "describe", fields: { name: target.value } })}
        />
      ) : (
        <Title order={1} fz={16} lineClamp={1} className={classes.name}>
          {name}
        </Title>
      )}
      <Text size="xs" c="dimmed" role="status" aria-label="Saving">
        {mayEdit
          ? !isUntouched && SAVING[saving.state]
          : `Read-only${saving.stored ? `, by ${saving.stored.owner}` : ""}`}
      </Text>
      {mayEdit && (
        <>
          <Tool label="Undo" icon={Undo2} disabled={!history.past.length} onClick={() => move("undo")} />
          <Tool label="Redo" icon={Redo2} disabled={!history.future.length} onClick={() => move("redo")} />
          {toggle("palette", "Steps", <Plus size={14} />)}
        </>
      )}
      {toggle("inputs", "Inputs", <SlidersHorizontal size={14} />)}
      <MoreMenu {...{ saver, start }} stored={saving.stored} />
      {checks.newest && <Newest run={checks.newest} />}
      {mayRun && (
        <Button
          size="xs"
          leftSection={<Play size={14} />}
          disabled={!nodes.length}
          loading={start.isPending}
          onClick={() => start.mutate({ draft })}
        >
          Run all
        </Button>
      )}
    </Group>
  );
}

function Newest({ run }: { run: Run }) {
  const cancel = api.useMutation("post", "/api/runs/{id}/cancel");
  const mayCancel = useMayChange(run.owner) && isActive(run);
  return (
    <Group gap={6} wrap="nowrap" role="status" aria-label="Latest run">
      <Anchor component={Link} to={`/runs/${run.id}`} size="xs">
        Run {run.id}
      </Anchor>
      <StateBadge state={run.state} />
      {isActive(run) && <Text size="xs">{Math.round(100 * progressOf(run))}%</Text>}
      {mayCancel && (
        <Tool
          label="Cancel the run"
          icon={Square}
          onClick={() => cancel.mutate({ params: { path: { id: run.id } } })}
        />
      )}
    </Group>
  );
}
