import fc from "fast-check";
import { expect, test } from "vitest";
import { restCall, usualUnit } from "./unit";

test("the call carries any name and reading inside one pair of quotes", () => {
  const property = fc.property(fc.string(), fc.string(), (name, reading) => {
    const parts = restCall("http://host", 1, new Map([[`it's ${name}`, reading]])).split("'");
    expect(parts).toHaveLength(3);
    expect(JSON.parse(parts[1] ?? "")).toEqual({ unit: { [`it's ${name}`]: reading } });
  });
  fc.assert(property, { seed: 1 });
});

test("the first unit to try is a usual one", () => {
  const blank = { unit: null, station: null, levels: null, usual: null };
  const unit = usualUnit([
    { ...blank, name: "oven", usual: [0.1, 0.2] },
    { ...blank, name: "tool", levels: ["007", "B"] },
  ]);
  expect([...unit.values()]).toEqual(["0.15", "007"]);
});
