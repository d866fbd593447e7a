import { api, type Schemas } from "@/api/client";
import { words } from "@/shared/format";
import { bindings, type Document, type Input, inputOf, isResource } from "./document";
import { type Kind, type Shape, shapeAt, shapeOf } from "./shape";
import { mapValues, valueAt } from "./values";

export type StepType = Schemas["NodeTypeReply"] & { shape: Shape };
export type Catalogue = Map<string, StepType>;

export const catalogueOf = ({ items }: { items: Schemas["NodeTypeReply"][] }): Catalogue =>
  new Map(
    items.map((type) => [
      type.name,
      { ...type, shape: shapeOf(type.settings, type.reach === "writes" ? "destination" : "source") },
    ]),
  );

/** The types of step that the server knows, by name. */
export const useCatalogue = () => api.useQuery("get", "/api/nodes", {}, { select: catalogueOf, staleTime: 600_000 });

const KINDS: Record<NonNullable<Input["type"]>, Kind> = {
  text: "text",
  texts: "texts",
  number: "number",
  object: "json",
  source: "source",
  destination: "destination",
};

export const inputTitle = (name: string, input: Input | undefined) => input?.title || words(name);

/** How each input is asked for: like the first setting that takes it, or else by its declared type. */
export function inputShapes({ inputs, nodes }: Document, catalogue: Catalogue): Record<string, Shape> {
  const uses = nodes.flatMap(({ type, settings }) =>
    bindings(settings).map(({ path, input }) => {
      const shape = shapeAt(catalogue.get(type)?.shape, path);
      const valuesOf = shape?.valuesOf && inputOf(valueAt(settings, path.with(-1, shape.valuesOf)));
      return { input, shape: shape && { ...shape, valuesOf } };
    }),
  );
  return mapValues(inputs, (input, name) => {
    const setting = isResource(input) ? undefined : uses.find((use) => use.input === name && use.shape)?.shape;
    const kind = input.columns_of ? (input.type === "texts" ? "columns" : "column") : setting?.kind;
    return {
      ...setting,
      kind: kind ?? KINDS[input.type ?? "text"] ?? "json",
      model: uses.some((use) => use.input === name && use.shape?.model),
      title: inputTitle(name, input),
      description: input.description || setting?.description,
      fallback: input.default ?? setting?.fallback,
      // To a run, an input that is null is one that is left out.
      nullable: false,
    };
  });
}
