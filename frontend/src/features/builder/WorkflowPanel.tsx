import { Textarea } from "@mantine/core";
import { Failure } from "@/shared/states";
import { Fold } from "@/shared/workflow/Fold";
import { InputsForm } from "@/shared/workflow/InputsForm";
import { TypedInput } from "@/shared/workflow/TypedInput";
import { useEditing } from "./editing";
import { SidePanel } from "./SidePanel";

export function WorkflowPanel({ onClose }: { onClose: () => void }) {
  const { draft, checks, mayEdit, change } = useEditing();
  const { description, seed } = draft.document;
  const problems = checks.problems.filter(({ step }) => step === null).map(({ whole }) => whole);
  return (
    <SidePanel title="Inputs" label="Inputs" {...{ problems, onClose }}>
      {checks.error && <Failure error={checks.error} />}
      <InputsForm
        {...draft}
        disabled={!mayEdit}
        onChange={(values, path) => change({ kind: "values", values, path })}
      />
      <Fold title="About the workflow">
        <Textarea
          label="Description"
          autosize
          minRows={2}
          readOnly={!mayEdit}
          value={description}
          onChange={({ target }) => change({ kind: "describe", fields: { description: target.value } })}
        />
        <TypedInput
          as="number"
          label="Seed"
          description="Steps that sample give the same result for the same seed."
          placeholder="0"
          disabled={!mayEdit}
          value={seed || undefined}
          onChange={(value) => change({ kind: "describe", fields: { seed: Number(value) || 0 } })}
        />
      </Fold>
    </SidePanel>
  );
}
