import fc from "fast-check";
import { expect, test } from "vitest";
import { draftOf, type Line, lineOf, rulesOf } from "./draft";

const limit = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const none = fc.constant(null);
const condition = fc
  .oneof(
    fc.record({ test: fc.constantFrom("within", "outside"), low: limit, high: limit }),
    fc.record({ test: fc.constant("within"), low: limit, high: none }),
    fc.record({ test: fc.constant("within"), low: none, high: limit }),
    fc.record({ test: fc.constantFrom("levels", "not_levels"), levels: fc.array(fc.string(), { minLength: 1 }) }),
    fc.record({ test: fc.constant("missing") }),
  )
  .map((drawn) => ({ parameter: "heat", low: null, high: null, levels: [], unit: "K", ...drawn }));

test("an untouched draft gives the rules back", () => {
  const rule = fc.record({ conditions: fc.array(condition, { minLength: 1 }), period: none });
  fc.assert(
    fc.property(fc.array(rule, { minLength: 1 }), (rules) => void expect(rulesOf(draftOf(rules))).toEqual(rules)),
    { seed: 1 },
  );
});

test("a limit that the test does not use is not sent, and a half-typed one sends nothing", () => {
  const line = lineOf({ parameter: "heat", test: "within", low: 1, high: 2 });
  const edited = (change: Partial<Line>) => rulesOf([{ key: 0, lines: [{ ...line, ...change }], period: null }]);
  expect(edited({ test: "to", high: "0." })?.[0]?.conditions[0]).toMatchObject({ test: "within", low: null, high: 0 });
  for (const change of [{ low: "" }, { high: "-" }, { test: "levels" as const }]) expect(edited(change)).toBeNull();
  expect(rulesOf([{ key: 0, lines: [], period: null }])).toBeNull();
});
