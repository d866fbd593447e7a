import { Badge, Tooltip } from "@mantine/core";
import { type Finding, KINDS, STATUSES } from "./terms";

export function KindBadge({ kind }: Pick<Finding, "kind">) {
  return (
    <Tooltip label={KINDS[kind].about}>
      <Badge variant="default" miw="max-content">
        {KINDS[kind].label}
      </Badge>
    </Tooltip>
  );
}

export function StatusBadge({ status, returned }: { status: Finding["status"]; returned?: boolean }) {
  const { label, color } = returned ? { label: "Returned", color: "orange" } : STATUSES[status];
  return (
    <Badge color={color} miw="max-content">
      {label}
    </Badge>
  );
}
