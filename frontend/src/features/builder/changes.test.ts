import fc from "fast-check";
import { expect, test } from "vitest";
import { catalogueOf } from "@/shared/workflow/catalogue";
import { type Draft, documentOf } from "@/shared/workflow/document";
import { apply, type Change } from "./changes";
import { commandFor } from "./command";
import { needs, partOf, usedInputs } from "./graph";
import { begun, moved } from "./history";
import { Wiring } from "./links";
import { arranged, asNewIn } from "./placing";

const port = (name: string, accepts: string[], many = false) => ({ name, accepts, many, optional: false });
const type = (name: string, output: string, ports: ReturnType<typeof port>[], properties = {}) => ({
  ...{ name, title: name, group: "", description: "", reach: "pure" as const, passes_on: output === "Gate" },
  ...{ output, ports, settings: { type: "object", properties } },
});
const file = { type: "object", properties: { input: { type: "string" } } };
const catalogue = catalogueOf({
  items: [
    type("load", "Table", [], { source: file }),
    type("trim", "Table", [port("table", ["Table"])], { k: { type: "integer" } }),
    type("rank", "Ranking", [port("table", ["Table"])]),
    type("fit", "Fit", [port("table", ["Table"]), port("ranking", ["Ranking"])]),
    type("gate", "Gate", [port("all", ["Table", "Ranking", "Fit"], true)]),
  ],
});
const EMPTY: Draft = { document: documentOf({}), values: {} };
const after = (changes: Change[], draft = EMPTY) =>
  changes.reduce((old, change) => apply(old, change, catalogue), draft);
const add = (step: string, follows?: string): Change & { kind: "add" } => ({
  ...{ kind: "add", step, after: follows },
  ...{ type: step.replace(/\d/, ""), at: { x: 0, y: 0 } },
});
const refusal = ({ document }: Draft, from: string, to: string) => {
  const wiring = new Wiring(document, catalogue);
  return wiring.refusal(wiring.best(from, to));
};

test("a link finds its port, and a wrong one is refused with a way out", () => {
  const draft = after([add("load"), add("rank", "load"), add("fit", "rank"), add("trim")]);
  expect(draft.document.edges.at(-1)).toEqual({ from: "rank", to: "fit", port: "ranking" });
  expect(refusal(draft, "rank", "trim")).toBe("“trim” takes a table here, but “rank” gives a ranking.");
  expect(refusal(draft, "trim", "load")).toContain("takes no input");
  const link = { from: "load", to: "fit", port: "ranking" };
  expect(new Wiring(draft.document, catalogue).refusal(link)).toContain("Put a step such as “rank” between");
});

test("what goes into a flow step must suit the steps after it", () => {
  const draft = after([add("load"), add("load2"), add("rank", "load"), add("gate"), add("trim", "gate")]);
  expect(refusal(draft, "rank", "gate")).toContain("“trim” takes a table");
  expect(refusal(draft, "load", "gate")).toBeUndefined();
  const fed = after([{ kind: "link", link: { from: "load", to: "gate" } }], draft);
  expect(refusal(fed, "load2", "gate")).toContain("would pass on several");
});

test("a dataset is kept beside the document, and its input goes with its last step", () => {
  const draft = after([add("load"), add("load2"), { kind: "set", step: "load2", path: ["source"], value: 7 }]);
  expect(draft.document.nodes[1]?.settings).toEqual({ source: { input: "dataset_2" } });
  expect(draft.values).toEqual({ dataset_2: 7 });
  const { document, values } = after([{ kind: "remove", steps: ["load2"] }], draft);
  expect([Object.keys(document.inputs), values]).toEqual([["dataset"], {}]);
});

test("a setting keeps its value as it becomes an input and a fixed value again", () => {
  const at = { step: "trim", path: ["k"] };
  const bound = after([add("trim"), { kind: "set", ...at, value: 3 }, { kind: "bind", ...at }]);
  expect(bound.document.inputs).toMatchObject({ k: { type: "number", default: 3 } });
  const fixed = after(
    [
      { kind: "set", ...at, value: 5 },
      { kind: "unbind", ...at },
    ],
    bound,
  );
  expect([fixed.document.nodes[0]?.settings, fixed.document.inputs, fixed.values]).toEqual([{ k: 5 }, {}, {}]);
});

test("typing without a pause is undone at once", () => {
  const typed = [0, 300, 5000].reduce(
    (history, time) =>
      moved(history, { change: { kind: "set", step: "trim", path: ["k"], value: time }, time }, catalogue),
    begun(after([add("trim")])),
  );
  expect(typed.past.map(({ document }) => document.nodes[0]?.settings)).toEqual([{}, { k: 300 }]);
});

const STEPS = ["load", "load2", "trim", "trim2", "rank", "fit", "gate", "gate2"];
const step = fc.constantFrom(...STEPS);
const edits = fc.array(
  fc.oneof(
    { weight: 8, arbitrary: fc.record({ from: step, to: step }).map((link): Change => ({ kind: "link", link })) },
    step.map((id): Change => ({ kind: "remove", steps: [id] })),
    fc.constantFrom("bind", "unbind").map((kind): Change => ({ kind, step: "trim", path: ["k"] })),
  ),
  { maxLength: 30, size: "max" },
);

test("no edits make a loop, a loose link or a loose input, and all can be undone and redone", () => {
  const first = after(STEPS.map((id) => add(id)));
  const property = fc.property(edits, (changes) => {
    const edited = changes.reduce((history, change) => moved(history, { change, time: 0 }, catalogue), begun(first));
    const { document } = edited.present;
    const positions = arranged(document, catalogue);
    for (const { from, to } of document.edges) {
      expect(needs(document, from).has(to)).toBe(false);
      expect(positions[from]?.y).toBeLessThan(positions[to]?.y as number);
    }
    expect(new Set(Object.keys(document.inputs))).toEqual(usedInputs(document.nodes));
    const undone = changes.reduce((history) => moved(history, "undo", catalogue), edited);
    expect(undone.present).toBe(first);
    expect(changes.reduce((history) => moved(history, "redo", catalogue), undone).present).toBe(edited.present);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a pasted part has ids and places of its own, and only its inner links", () => {
  const draft = after([add("load"), add("trim", "load"), add("rank", "trim")]);
  const part = asNewIn(draft.document, partOf(draft, new Set(["trim", "rank"])));
  const { edges, layout } = after([{ kind: "paste", part }], draft).document;
  expect(edges.slice(2)).toEqual([{ from: "trim 2", to: "rank 2", port: "table" }]);
  expect(layout.positions["trim 2"]).not.toEqual(layout.positions.trim);
});

test("any text reaches a copied command's body as it is", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constant("\nEND\n$(id) `id` '"));
  const property = fc.property(text, (target) => {
    const command = commandFor("http://plant", { inputs: { target } });
    const [, body, rest] = command.split(/<<'END'\n|^END$/m);
    expect([JSON.parse(body ?? ""), rest]).toEqual([{ inputs: { target } }, "\n"]);
    expect(command).toMatch(/^[ -~\n]*$/);
  });
  fc.assert(property, { seed: 1 });
});
