import { words } from "@/shared/format";
import {
  bindings,
  type Document,
  type Draft,
  type Input,
  inputOf,
  isResource,
  type Step,
} from "@/shared/workflow/document";
import type { Kind, Shape } from "@/shared/workflow/shape";
import { kept, mapValues, own, type Path, type Values, valueAt, withEntry } from "@/shared/workflow/values";
import { freeName } from "./graph";

const TYPES: Record<Kind, Input["type"]> = {
  ...{ text: "text", choice: "text", column: "text", number: "number" },
  ...{ texts: "texts", numbers: "texts", choices: "texts", columns: "texts" },
  ...{ flag: "object", group: "object", list: "object", map: "object", json: "object" },
  ...{ source: "source", destination: "destination" },
};

export const inputType = ({ kind }: Shape) => TYPES[kind];

export const withSetting = ({ document, values }: Draft, id: string, path: Path, value: unknown): Draft => ({
  document: {
    ...document,
    nodes: document.nodes.map((step) =>
      step.id === id ? { ...step, settings: withEntry(step.settings, path, value) } : step,
    ),
  },
  values,
});

/** The input that this place in the settings takes, or lies within. */
export const bindingAround = ({ settings }: Step, path: Path) =>
  bindings(settings).find((binding) => binding.path.every((key, depth) => key === path[depth]));

/** The settings as the form shows them, with each input's value in its place. */
export const filledIn = (values: Values, { settings }: Step): Values =>
  bindings(settings).reduceRight((filled, { path, input }) => withEntry(filled, path, own(values, input)), settings);

/** A setting's value, where an input's default counts too. */
export function settled({ document, values }: Draft, step: Step, path: Path): unknown {
  const defaults = mapValues(document.inputs, (input) => input.default ?? undefined);
  return valueAt(filledIn({ ...defaults, ...values }, step), path);
}

/** Makes a setting take a new input, whose default is the setting's value. */
export function withNewInput(draft: Draft, step: Step, path: Path, shape: Shape, needed: boolean): Draft {
  const wanted = shape.model ? "model" : shape.kind === "source" ? "dataset" : String(path.at(-1));
  const name = shape.given ? wanted : freeName(wanted, Object.keys(draft.document.inputs), "_");
  const input: Input = { type: inputType(shape), required: needed, common: !needed && !shape.given };
  const value = settled(draft, step, path);
  if (!isResource(input)) {
    Object.assign(input, { description: shape.description ?? "" }, value !== undefined && { default: value });
    if (shape.title !== words(wanted)) input.title = shape.title;
  }
  const { document, values } = withSetting(draft, step.id, path, { input: name });
  return {
    document: { ...document, inputs: { ...document.inputs, [name]: own(document.inputs, name) ?? input } },
    values: shape.given ? values : withEntry(values, [name], value),
  };
}

/** The form of one step. It shows the defaults of the inputs that it takes, and settings that its type lacks. */
export function formOf({ inputs }: Document, { settings }: Step, shape: Shape): Shape {
  const unknown = mapValues(settings, (_, title): Shape => ({ kind: "json", title }));
  const properties = { ...shape.properties, ...kept(unknown, (name) => !own(shape.properties ?? {}, name)) };
  // The server's part needs no field.
  const asked = kept(properties, (name, { given }) => !given || inputOf(own(settings, name)) === undefined);
  let form: Values = { ...shape, properties: asked };
  for (const { path, input } of bindings(settings)) {
    const [at, fallback] = [path.flatMap((key) => ["properties", key]), own(inputs, input)?.default ?? undefined];
    if (valueAt(form, at)) form = withEntry(form, [...at, "nullable"], false);
    if (valueAt(form, at) && fallback !== undefined) form = withEntry(form, [...at, "fallback"], fallback);
  }
  return form as Shape;
}
