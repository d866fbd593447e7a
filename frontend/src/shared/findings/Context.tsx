import { Group } from "@mantine/core";
import { counted } from "@/shared/format";
import { KindBadge, StatusBadge } from "./Badges";
import type { Finding } from "./terms";

/** A finding's kind and status, and where it belongs. */
export function Context({ finding: { kind, status, returned, line, target, datasets } }: { finding: Finding }) {
  return (
    <Group gap={6} c="dimmed" fz="sm">
      <KindBadge kind={kind} />
      <StatusBadge status={status} returned={returned} />
      Line: {line} · Outcome: {target} · Found in {counted(datasets, "dataset")}
    </Group>
  );
}
