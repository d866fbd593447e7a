import { Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { api } from "@/api/client";
import { datasetColumns } from "@/shared/data/columns";
import { Loaded } from "@/shared/states";
import { type Catalogue, inputShapes, useCatalogue } from "./catalogue";
import { type Document, datasetsOf, type Input } from "./document";
import { Fold } from "./Fold";
import { SchemaForm } from "./SchemaForm";
import { kept, mapValues, own, type Path, type Values, withEntry } from "./values";

type Props = {
  document: Document;
  values: Values;
  /** Gets all the values, and the place of the one that changed. */
  onChange: (values: Values, path: Path) => void;
  disabled?: boolean;
};

const isNeeded = (input: Input) => input.required !== false && (input.default ?? null) === null;

/** Asks for a workflow's inputs. Those that are seldom needed are folded away. */
export function InputsForm(props: Props) {
  return <Loaded query={useCatalogue()}>{(catalogue) => <Fields {...props} catalogue={catalogue} />}</Loaded>;
}

function Fields({ document, values, onChange, disabled, catalogue }: Props & { catalogue: Catalogue }) {
  const { inputs } = document;
  const sources = Object.keys(kept(inputs, (_, { type }) => type === "source"));
  const datasets = datasetsOf({ document, values });
  const [first] = datasets;
  const path = { id: first ?? 0 };
  const saved = api.useQuery("get", "/api/datasets/{id}", { params: { path } }, { enabled: !!first }).data?.roles ?? {};
  const declared = useMemo(() => inputShapes(document, catalogue), [document, catalogue]);
  // What is saved with the dataset serves where nothing is given; its bad grades only for its own outcome.
  const roles = kept(saved, (name) => name !== "bad" || (values.target ?? saved.target) === saved.target);
  const shapes = mapValues(declared, (shape, name) => ({ ...shape, fallback: own(roles, name) ?? shape.fallback }));
  // A field stays where it is while it is filled in.
  const [givenAtFirst] = useState(Object.keys(values));
  const asked = kept(inputs, (name) => !shapes[name]?.given);
  const usual = kept(asked, (name, input) => isNeeded(input) || !!input.common || givenAtFirst.includes(name));
  const rare = kept(asked, (name) => !own(usual, name));

  const form = (part: Record<string, Input>) => (
    <SchemaForm
      shape={{
        kind: "group",
        type: "object",
        title: "",
        properties: kept(shapes, (name) => !!own(part, name)),
        required: Object.keys(kept(part, (name, input) => isNeeded(input) && !own(roles, name))),
      }}
      {...{ values, datasets, disabled }}
      onChange={(at, value) => onChange(withEntry(values, at, value), at)}
      columns={([name = ""]) => {
        const dataset = own(values, own(inputs, name)?.columns_of ?? sources[0] ?? "");
        return typeof dataset === "number" ? datasetColumns(dataset) : undefined;
      }}
    />
  );
  if (!Object.keys(asked).length)
    return (
      <Text size="sm" c="dimmed">
        This workflow has no inputs.
      </Text>
    );
  return (
    <Stack gap="sm">
      {form(usual)}
      {Object.keys(rare).length > 0 && <Fold title="More options">{form(rare)}</Fold>}
    </Stack>
  );
}
