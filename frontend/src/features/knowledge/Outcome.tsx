import { Badge } from "@mantine/core";
import type { Schemas } from "@/api/client";

const OUTCOMES = {
  better: ["It worked", "teal"],
  worse: ["It got worse", "red"],
  unchanged: ["No effect", "red"],
  undecided: ["Too early to tell", "orange"],
  none: ["Not checked yet", "gray"],
} as const;

/** Whether an action worked. */
export function Outcome({ check }: { check?: Schemas["CheckReply"] }) {
  const [label, color] = OUTCOMES[check?.verdict ?? "none"];
  return (
    <Badge color={color} miw="max-content">
      {label}
    </Badge>
  );
}
