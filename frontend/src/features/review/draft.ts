import type { Schemas } from "@/api/client";

type Rule = Schemas["Rule-Input"];
type Condition = Rule["conditions"][number];

/** A condition while it is edited. It keeps what its test does not use, so that changing the test loses nothing. */
export type Line = {
  key: number;
  parameter: string;
  test: Condition["test"] | "from" | "to";
  low: number | string;
  high: number | string;
  levels: string[];
  unit?: string | null;
};
export type Draft = { key: number; lines: Line[]; period: Rule["period"] }[];

let keys = 0;

export function lineOf({ parameter, test, low, high, levels = [], unit }: Condition): Line {
  const open = test === "within" && (high == null ? "from" : low == null && "to");
  return { key: ++keys, parameter, test: open || test, low: low ?? "", high: high ?? "", levels, unit };
}

export const draftOf = (rules: Rule[]): Draft =>
  rules.map(({ conditions, period }) => ({ key: ++keys, lines: conditions.map(lineOf), period }));

export const fieldsOf = ({ test }: Line) => ({
  low: ["from", "within", "outside"].includes(test),
  high: ["to", "within", "outside"].includes(test),
  levels: test === "levels" || test === "not_levels",
});

function conditionOf(line: Line): Condition | null {
  const uses = fieldsOf(line);
  const [low, high] = (["low", "high"] as const).map((end) => (uses[end] ? Number.parseFloat(`${line[end]}`) : null));
  if (Number.isNaN(low) || Number.isNaN(high) || (uses.levels && !line.levels.length)) return null;
  const test = line.test === "from" || line.test === "to" ? "within" : line.test;
  return { parameter: line.parameter, test, low, high, levels: uses.levels ? line.levels : [], unit: line.unit };
}

/** Null while a condition lacks a value, or none is left. A rule with no conditions is dropped. */
export function rulesOf(draft: Draft): Rule[] | null {
  const rules = [];
  for (const { lines, period } of draft) {
    const conditions = lines.map(conditionOf).filter((condition) => condition !== null);
    if (conditions.length < lines.length) return null;
    if (conditions.length) rules.push({ conditions, period });
  }
  return rules.length ? rules : null;
}
