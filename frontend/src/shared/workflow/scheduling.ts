import { http, type Schemas } from "@/api/client";
import { type Document, type Draft, documentOf } from "./document";
import { isRecord, own, type Values } from "./values";

export type Submission = Schemas["Submission"];

async function documentFor({ template, workflow, version }: Submission): Promise<unknown> {
  if (template) return (await http.GET("/api/templates/{name}", { params: { path: { name: template } } })).data;
  if (typeof workflow !== "number") return workflow;
  const stored = (await http.GET("/api/workflows/{id}", { params: { path: { id: workflow } } })).data;
  const path = { id: workflow, number: version ?? stored?.version ?? 1 };
  return (await http.GET("/api/workflows/{id}/versions/{number}", { params: { path } })).data?.document;
}

async function withSources(document: Document, values: Values, made: (value: unknown, name: string) => unknown) {
  const entries = Object.entries(values).map(async ([name, value]) => [
    name,
    own(document.inputs, name)?.type === "source" ? await made(value, name) : value,
  ]);
  return Object.fromEntries(await Promise.all(entries)) as Values;
}

/** What a schedule runs, with each dataset that it follows as the id of its newest upload. */
export async function draftOf(submission: Submission): Promise<Draft> {
  const document = documentOf(await documentFor(submission));
  const values = await withSources(document, submission.inputs ?? {}, async (value) => {
    if (!isRecord(value) || typeof value.newest !== "string") return value;
    const query = { search: value.newest, line: String(value.line ?? "default"), limit: 1000 };
    const { data } = await http.GET("/api/datasets", { params: { query } });
    return data?.items.find(({ name }) => name === value.newest)?.id;
  });
  return { document, values };
}

/** The inputs with each dataset followed by name, but for those that `fixed` already holds by their id. */
export const following = ({ document, values }: Draft, fixed: Values) =>
  withSources(document, values, async (id, name) => {
    if (typeof id !== "number" || own(fixed, name) === id) return id;
    const { data } = await http.GET("/api/datasets/{id}", { params: { path: { id } } });
    return { newest: data?.name, line: data?.line };
  });
