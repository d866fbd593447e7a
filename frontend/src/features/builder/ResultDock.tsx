import { Badge, Group, Title } from "@mantine/core";
import { ChevronDown, ChevronUp, RefreshCw } from "lucide-react";
import { useState } from "react";
import { NodeResult } from "@/shared/runs/NodeResult";
import classes from "./builder.module.css";
import { useEditing } from "./editing";
import { Tool } from "./Tool";

/** Shares of the editor's height. */
const HEIGHTS = ["auto", "42%", "85%"];

/** The step's result and log from its last run. */
export function ResultDock({ step }: { step: string }) {
  const { checks, labels } = useEditing();
  const [size, setSize] = useState(1);
  const last = checks.lastOf(step);
  if (!last) return null;
  return (
    <section aria-label="Result" className={classes.dock} style={{ height: HEIGHTS[size] }}>
      <Group gap="xs" px="md" py={6} wrap="nowrap">
        <Title order={2} fz={15} lineClamp={1}>
          {labels.get(step)} in run {last.run.id}
        </Title>
        {last.stale && (
          <Badge color="orange" leftSection={<RefreshCw size={12} />}>
            From before your changes
          </Badge>
        )}
        <Group gap={0} ml="auto" wrap="nowrap">
          <Tool label="Make the result smaller" icon={ChevronDown} disabled={!size} onClick={() => setSize(size - 1)} />
          <Tool
            label="Make the result larger"
            icon={ChevronUp}
            disabled={size === 2}
            onClick={() => setSize(size + 1)}
          />
        </Group>
      </Group>
      {size > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it
        <div key={step} tabIndex={0} className={classes.result}>
          <NodeResult run={last.run} node={step} />
        </div>
      )}
    </section>
  );
}
