import { expect, test } from "vitest";
import { groupsOf } from "./groups";
import { drilled, type Group, levelName, levelsOf, rowsOf, type Shown, sorted, standing } from "./pivot";

const group = (members: string[], across: string | null, value: number | null, reach = 0.05): Group => {
  const outcome = value === null ? null : { value, low: value - reach, high: value + reach };
  return { members, across, units: 1, lots: 1, outcome, measures: [] };
};

test("drilling keeps one member of each level above, and stops at the finest", () => {
  const levels = levelsOf(["made", "a:b"], ["made"], "week,day");
  expect(levels.map((level) => levelName(level, ["made"]))).toEqual(["week", "day", "a:b"]);
  expect(drilled(levels, ["W1"])).toEqual({ path: ["W1"], keep: { "made:week": ["W1"] }, rows: ["made:day"] });
  expect(drilled(levels, ["W1", "Monday", "x"])).toMatchObject({ path: ["W1", "Monday"], rows: ["a:b"] });
  expect(drilled([], ["W1"]).rows).toEqual([]);
});

test("rows gather their cells, and sort with gaps last", () => {
  const groups = [group([], null, 0.9), group([], "A", 0.9), group(["x"], null, null), group(["y"], null, 0.95)];
  const [total, ...rows] = rowsOf({ groups: [...groups, group(["y"], "A", 1), group(["z"], null, 0.5)] });
  const shown: Shown = { name: "Yield", format: "percent", of: (cell) => cell?.outcome?.value ?? null };
  expect([total?.name, shown.of(rows[1]?.across.get("A"))]).toEqual([undefined, 1]);
  expect(sorted(rows, shown, "up").map(({ name }) => name)).toEqual(["z", "y", "x"]);
  expect(sorted(rows, shown, "down").map(({ name }) => name)).toEqual(["y", "z", "x"]);
});

test("a group stands out only by its whole interval", () => {
  const cells = [group([], null, 0.8), group([], null, 0.87), group([], null, 0.99), group([], null, 0.1, 0)];
  expect(cells.map((cell) => standing(cell, group([], null, 0.9)))).toEqual(["below", undefined, "above", undefined]);
});

test.each([
  ["column=tool", undefined],
  ['column=tool&a=["A"]', { groups: { column: "tool", a: ["A"], b: [] } }],
  ["column=temp&at=200", { groups: { column: "temp", at: "200" } }],
  ["way=time&at=2024-03-02", { groups: { column: "made", at: "2024-03-02" } }],
  ["way=dataset&other=7", { other: 7 }],
  ["way=formula&a=temp>2", { a: "temp>2" }],
])("the address %s names its groups", (address, query) => {
  expect(groupsOf(new URLSearchParams(address), "made")).toEqual(query);
});
