import type { RJSFSchema } from "@rjsf/utils";
import { words } from "@/shared/format";
import { isRecord, mapValues, own, type Path } from "./values";

export type Kind =
  | ("text" | "number" | "flag" | "choice" | "column")
  | ("texts" | "numbers" | "choices" | "columns")
  | ("group" | "list" | "map")
  | ("source" | "destination" | "json");

/** A JSON Schema without references or unions, which says which control draws it. */
export type Shape = {
  kind: Kind;
  type?: "object" | "array";
  title: string;
  description?: string;
  /** The default, under a name that rjsf does not copy into the data. */
  fallback?: unknown;
  nullable?: boolean;
  /** The server fills it in. */
  given?: boolean;
  /** The source is a trained model. */
  model?: boolean;
  choices?: unknown[];
  /** The field beside it that names the column whose values it lists. */
  valuesOf?: string;
  range?: string;
  properties?: Record<string, Shape>;
  required?: string[];
  items?: Shape;
  /** Of a map. */
  keys?: Shape;
  entries?: Shape;
};

const DEEPEST = 8;
const LISTS: Partial<Record<Kind, Kind>> = { text: "texts", number: "numbers", choice: "choices", column: "columns" };

/** `resource` is what the schema's files and databases are for. */
export function shapeOf(root: RJSFSchema, resource: "source" | "destination" = "source"): Shape {
  function followed(schema: RJSFSchema): RJSFSchema {
    const target = schema.$ref && own(root.$defs ?? {}, schema.$ref.replace("#/$defs/", ""));
    // A definition's title is the name of a class.
    return isRecord(target) ? { ...(target as RJSFSchema), title: undefined, ...schema, $ref: undefined } : schema;
  }

  function shape(given: unknown, name: string, depth: number): Shape {
    const outer = followed(isRecord(given) ? given : {});
    const types = Array.isArray(outer.type) ? outer.type.map((type) => ({ type })) : [{}];
    const all = ((outer.anyOf ?? outer.oneOf ?? types) as RJSFSchema[]).map(followed);
    const options = all.filter(({ type }) => type !== "null").map((option) => ({ ...outer, ...option }));
    const common = {
      // Pydantic's own titles only capitalise each word of the name.
      title: !outer.title || outer.title.toLowerCase() === words(name).toLowerCase() ? words(name) : outer.title,
      description: outer.description,
      fallback: outer.default ?? undefined,
      nullable: options.length < all.length,
      given: outer.readOnly,
      valuesOf: (outer as { values_of?: string }).values_of,
    };
    const choices = options.map((option) => option.enum ?? ("const" in option ? [option.const] : undefined));
    if (choices.every(Boolean)) return { ...common, kind: "choice", choices: choices.flat() };
    const [only] = options;
    return {
      ...common,
      ...(only && options.length === 1 && depth < DEEPEST ? plain(only, depth + 1) : { kind: "json" }),
    };
  }

  function plain(schema: RJSFSchema, depth: number): Omit<Shape, "title"> {
    const { type, properties, additionalProperties, propertyNames } = schema;
    if (type === "string") return { kind: schema.format === "column" ? "column" : "text" };
    if (type === "boolean") return { kind: "flag" };
    if (type === "number" || type === "integer") return { kind: "number", range: rangeOf(schema) };
    if (type === "array" && schema.items) {
      const items = shape(schema.items, "", depth);
      const kind = LISTS[items.kind];
      return kind ? { kind, choices: items.choices } : { kind: "list", type, items };
    }
    if (type !== "object") return { kind: "json" };
    if (depth > 1 && Object.keys(properties ?? {}).join() === "input")
      return { kind: resource, ...(schema.format === "model" && { model: true }) };
    if (properties) {
      const inner = mapValues(properties, (property, name) => shape(property, name, depth));
      return { kind: "group", type, properties: inner, required: schema.required };
    }
    if (!isRecord(additionalProperties)) return { kind: "json" };
    const keys = shape({ type: "string", ...(propertyNames as object) }, "", depth);
    return { kind: "map", keys, entries: shape(additionalProperties, "", depth) };
  }

  return { ...shape(root, "", 0), kind: "group", type: "object", title: "" };
}

function rangeOf({ minimum, exclusiveMinimum, maximum, exclusiveMaximum }: RJSFSchema): string | undefined {
  const bounds = { "at least": minimum, above: exclusiveMinimum, "at most": maximum, below: exclusiveMaximum };
  const said = Object.entries(bounds).filter(([, bound]) => bound !== undefined);
  const range = said.map(([word, bound]) => `${word} ${bound?.toLocaleString("en", { maximumFractionDigits: 12 })}`);
  return range.length ? `${range.join(", ").replace(/^a/, "A")}.` : undefined;
}

export const shapeAt = (whole: Shape | undefined, path: Path): Shape | undefined =>
  path.reduce((part, key) => part && (part.items ?? part.entries ?? own(part.properties ?? {}, key)), whole);

/** Whether the shape's control can show this value. What it cannot is shown as JSON, so that it can be mended. */
export function fits({ kind }: Shape, value: unknown): boolean {
  if (value === undefined || value === null || ["json", "source", "destination"].includes(kind)) return true;
  if (kind === "group" || kind === "map") return isRecord(value);
  if (kind === "list") return Array.isArray(value);
  if (kind === "flag") return typeof value === "boolean";
  return (Object.values(LISTS).includes(kind) ? [value].flat() : [value]).every((each) => typeof each !== "object");
}
