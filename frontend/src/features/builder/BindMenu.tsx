import { ActionIcon, Button, Menu } from "@mantine/core";
import { Check, Link2 } from "lucide-react";
import { inputTitle } from "@/shared/workflow/catalogue";
import { isResource, type Step } from "@/shared/workflow/document";
import type { Shape } from "@/shared/workflow/shape";
import { own, type Path } from "@/shared/workflow/values";
import { useEditing } from "./editing";
import { bindingAround, inputType } from "./inputs";

/** Lets a setting take one of the workflow's inputs, which are asked for at each run. */
export function BindMenu({ step, path, shape }: { step: Step; path: Path; shape: Shape }) {
  const { draft, mayEdit, change } = useEditing();
  const { inputs } = draft.document;
  const binding = bindingAround(step, path);
  if ((binding && binding.path.length < path.length) || path.some((key) => typeof key === "number")) return null;
  if (!binding && !mayEdit) return null;
  const [at, type] = [{ step: step.id, path }, inputType(shape)];
  const input = binding && own(inputs, binding.input);
  const others = Object.keys(inputs).filter(
    (name) => name !== binding?.input && (inputs[name]?.type ?? "text") === type,
  );
  const label = `Input for ${shape.title}`;
  return (
    <Menu position="bottom-end" shadow="md" disabled={!mayEdit}>
      <Menu.Target>
        {binding ? (
          <Button variant="light" size="compact-xs" h={19} aria-label={label} leftSection={<Link2 size={12} />}>
            Input
          </Button>
        ) : (
          <ActionIcon variant="subtle" color="gray" size="xs" aria-label={label} title="Ask for this at each run">
            <Link2 size={13} />
          </ActionIcon>
        )}
      </Menu.Target>
      <Menu.Dropdown mah={360} maw={320} style={{ overflowY: "auto" }}>
        <Menu.Label>
          {binding
            ? `Takes the input “${inputTitle(binding.input, input)}”, which each run may set.`
            : "An input is asked for at each run."}
        </Menu.Label>
        <Menu.Item onClick={() => change({ kind: "bind", ...at })}>Take a new input</Menu.Item>
        {others.map((name) => (
          <Menu.Item key={name} onClick={() => change({ kind: "bind", ...at, input: name })}>
            Take “{inputTitle(name, inputs[name])}”
          </Menu.Item>
        ))}
        {binding && <Menu.Divider />}
        {binding && input && (
          <Menu.Item
            rightSection={input.required === false && <Check size={14} />}
            onClick={() => change({ kind: "require", input: binding.input, required: input.required === false })}
          >
            May be left out
          </Menu.Item>
        )}
        {binding && !isResource({ type }) && (
          <Menu.Item onClick={() => change({ kind: "unbind", ...at })}>Keep a fixed value</Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
