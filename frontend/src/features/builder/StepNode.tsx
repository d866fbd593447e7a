import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Circle, RefreshCw, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { words } from "@/shared/format";
import { STATES } from "@/shared/runs/StateBadge";
import classes from "./canvas.module.css";
import type { StepData } from "./drawing";
import { resultName, wantedBy } from "./links";
import { sizeOf } from "./placing";

function lightOf({ problem, state, stale }: StepData) {
  if (problem) return { label: problem, color: "red", icon: TriangleAlert };
  if (stale) return { label: "Changed since its run", color: "orange", icon: RefreshCw };
  return state ? STATES[state] : { label: "Not run yet", color: "gray", icon: Circle };
}

/** Plain elements, since there may be a thousand of these. */
export const StepNode = memo(({ data, isConnectable }: NodeProps<Node<StepData>>) => {
  const { label, type, state, progress = 0 } = data;
  const { label: said, color, icon: Icon } = lightOf(data);
  const ports = type?.ports ?? [];
  return (
    <div className={classes.step} style={{ width: sizeOf(type).width }} data-color={color}>
      <div className={classes.ports}>
        {ports.map((port) => (
          <div key={port.name}>
            <Handle
              type="target"
              id={port.name}
              position={Position.Top}
              isConnectable={isConnectable}
              title={`${words(port.name)}: takes ${wantedBy(port)}${port.optional ? " (optional)" : ""}`}
              data-optional={port.optional || undefined}
            />
            {ports.length > 1 && <span>{port.name.replaceAll("_", " ")}</span>}
          </div>
        ))}
      </div>
      <strong title={label}>{label}</strong>
      <div className={classes.light} title={said}>
        <Icon size={12} />
        <span>{said}</span>
      </div>
      {state === "running" && <progress value={progress} aria-label="Progress" />}
      <Handle
        type="source"
        position={Position.Bottom}
        isConnectable={isConnectable}
        title={type?.passes_on ? "Passes its inputs on" : `Gives ${resultName(type?.output ?? "Result")}`}
      />
    </div>
  );
});
