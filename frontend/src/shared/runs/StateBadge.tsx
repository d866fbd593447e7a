import { Badge } from "@mantine/core";
import { Ban, Check, Clock, GitBranch, type LucideIcon, Minus, Play, X } from "lucide-react";
import type { NodeRun, Run } from "./run";

export type State = Run["state"] | NodeRun["state"];

export const STATES: Record<State, { label: string; color: string; icon: LucideIcon }> = {
  queued: { label: "Queued", color: "gray", icon: Clock },
  waiting: { label: "Waiting", color: "gray", icon: Clock },
  running: { label: "Running", color: "steel", icon: Play },
  succeeded: { label: "Done", color: "teal", icon: Check },
  closed: { label: "Not taken", color: "gray", icon: GitBranch },
  skipped: { label: "Skipped", color: "gray", icon: Minus },
  failed: { label: "Failed", color: "red", icon: X },
  cancelled: { label: "Cancelled", color: "orange", icon: Ban },
};

export function StateBadge({ state }: { state: State }) {
  const { label, color, icon: Icon } = STATES[state];
  return (
    <Badge color={color} leftSection={<Icon size={12} />} miw="max-content">
      {label}
    </Badge>
  );
}
