import fc from "fast-check";
import { expect, test } from "vitest";
import { bindings, documentOf } from "./document";
import { fits, shapeAt, shapeOf } from "./shape";
import { cronInWords, cronOf, DAYS, dailyOf } from "./timing";
import { valueAt, withEntry } from "./values";

const orNull = (schema: object) => ({ anyOf: [schema, { type: "null" as const }] });

test("a schema's references and unions become plain controls", () => {
  const column = { type: "string", format: "column" } as const;
  const form = shapeOf(
    {
      type: "object",
      title: "ClassName",
      $defs: {
        File: { type: "object", properties: { input: { type: "string" } } },
        Tree: { type: "object", title: "Tree", properties: { branch: { $ref: "#/$defs/Tree" } } },
      },
      properties: {
        out: { $ref: "#/$defs/File" },
        max_rows: { ...orNull({ type: "integer", exclusiveMinimum: 0.002 }), default: 5, title: "Max Rows" },
        by: { anyOf: [{ const: "any" }, { enum: ["mean", "sd"] }] },
        keep: { type: "object", propertyNames: column, additionalProperties: { type: "array", items: column } },
        either: { type: ["string", "number"] },
        note: { type: ["string", "null"] },
        tree: { $ref: "#/$defs/Tree" },
      },
    },
    "destination",
  );
  expect(form).toMatchObject({
    title: "",
    properties: {
      out: { kind: "destination" },
      max_rows: { kind: "number", title: "Max rows", fallback: 5, nullable: true, range: "Above 0.002." },
      by: { kind: "choice", choices: ["any", "mean", "sd"] },
      keep: { kind: "map", keys: { kind: "column" }, entries: { kind: "columns" } },
      either: { kind: "json" },
      note: { kind: "text", nullable: true },
    },
  });
  expect(shapeAt(form, ["tree", ...Array(7).fill("branch")])?.kind).toBe("json");
  expect([{}, "text"].map((value) => fits({ kind: "map", title: "" }, value))).toEqual([true, false]);
});

test("a value is set under any name, and clearing it leaves nothing behind", () => {
  const name = fc.oneof(fc.string(), fc.constantFrom("__proto__", "constructor", "a.b"));
  const property = fc.property(fc.array(name, { minLength: 1 }), fc.integer(), (path, value) => {
    expect(valueAt({}, path)).toBeUndefined();
    const set = withEntry({}, path, value);
    expect(valueAt(JSON.parse(JSON.stringify(set)), path)).toBe(value);
    expect(withEntry(set, path, undefined)).toEqual({});
  });
  fc.assert(property, { seed: 1 });
});

test("any JSON gives a document whose links all have both ends", () => {
  const id = fc.oneof(fc.constantFrom("a", "b"), fc.jsonValue());
  const parts = fc.array(fc.oneof(fc.record({ id, from: id, to: id, settings: fc.jsonValue() }), fc.jsonValue()));
  const raw = fc.record({ nodes: parts, edges: parts, inputs: fc.jsonValue(), layout: fc.jsonValue() });
  const property = fc.property(fc.oneof(raw, fc.jsonValue()), (given) => {
    const document = documentOf(given);
    const ids = document.nodes.map((step) => step.id);
    expect(new Set([...ids, ...document.edges.flatMap(({ from, to }) => [from, to])]).size).toBe(ids.length);
    expect(documentOf(document)).toEqual(document);
  });
  fc.assert(property, { seed: 1 });
});

test("inputs are found at any depth of the settings", () => {
  expect(bindings({ a: { b: [1, { input: "k" }] }, c: { input: "k", other: 1 } })).toEqual([
    { path: ["a", "b", 1], input: "k" },
  ]);
});

test("plain times and cron stand for each other", () => {
  for (const days of Object.keys(DAYS)) expect(dailyOf(cronOf(days, "07:05"))).toEqual({ days, time: "07:05" });
  expect(["0 6 * * *", "0 * * * *", "0 6,18 * * *", "0 24 * * *"].map(cronInWords)).toEqual([
    "Every day at 06:00",
    "Every hour",
    "0 6,18 * * *",
    "0 24 * * *",
  ]);
});
