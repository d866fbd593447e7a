import { Anchor, Group } from "@mantine/core";
import { Link } from "react-router";
import { api } from "@/api/client";
import { counted } from "@/shared/format";
import { KindBadge, StatusBadge } from "./Badges";
import type { Finding } from "./terms";

/** A finding's kind and status, and where it belongs. */
export function Context({ finding: { id, kind, status, returned, line, target, datasets } }: { finding: Finding }) {
  return (
    <Group gap={6} c="dimmed" fz="sm">
      <KindBadge kind={kind} />
      <StatusBadge status={status} returned={returned} />
      Line: {line} {target && `· Outcome: ${target}`} · Found in {counted(datasets, "dataset")}
      {(kind === "model" || kind === "alarm") && <ModelLink finding={id} />}
    </Group>
  );
}

function ModelLink({ finding }: { finding: number }) {
  const model = api.useQuery("get", "/api/models", { params: { query: { finding } } }).data?.items[0];
  return (
    model && (
      <Anchor component={Link} to={`/models/${model.id}`} inherit underline="always">
        Open the model
      </Anchor>
    )
  );
}
