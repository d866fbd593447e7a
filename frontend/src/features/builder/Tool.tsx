import { ActionIcon, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";

type Props = { label: string; icon: LucideIcon; onClick: () => void; disabled?: boolean };

export function Tool({ label, icon: Icon, ...rest }: Props) {
  return (
    <Tooltip label={label} openDelay={300}>
      <ActionIcon variant="subtle" color="gray" bg={rest.disabled ? "none" : undefined} aria-label={label} {...rest}>
        <Icon size={17} />
      </ActionIcon>
    </Tooltip>
  );
}
