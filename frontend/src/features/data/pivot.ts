import type { Schemas } from "@/api/client";
import { type Format, formatted } from "@/shared/format";

export type Cube = Schemas["Cube"];
export type Group = Cube["groups"][number];
/** One member of the open level, or with no name the total: in all, and by each member of the pivot. */
export type Row = { name: string | undefined; all: Group; across: Map<string, Group> };
export type Shown = { name: string; format: Format; of: (group: Group | undefined) => number | null };

export const STEPS = {
  "month,day,shift": "Month, day, shift",
  "week,day,shift": "Week, day, shift",
  month: "Month",
  week: "Week",
  day: "Day",
  shift: "Shift",
  hour: "Hour of the day",
};

/** The cube's levels for these columns: a time column opens into its steps. */
export const levelsOf = (columns: string[], times: string[], steps: string): string[] =>
  columns.flatMap((name) => (times.includes(name) ? steps.split(",").map((step) => `${name}:${step}`) : [name]));

export function levelName(level: string, times: string[]): string {
  const [, column = "", step] = /^(.*):(\w+)$/s.exec(level) ?? [];
  if (!step || !times.includes(column)) return level;
  return times.length > 1 ? `${column} (${step})` : step;
}

/** The query for the level below a path of members. A path that is too long for the levels is cut. */
export function drilled(levels: string[], members: string[]) {
  const path = members.slice(0, Math.max(levels.length - 1, 0));
  const keep = Object.fromEntries(path.map((member, depth) => [levels[depth], [member]]));
  return { path, keep: keep as Record<string, string[]>, rows: levels.slice(path.length, path.length + 1) };
}

/** The total comes first. */
export function rowsOf({ groups }: Pick<Cube, "groups">): Row[] {
  const rows = new Map<string | undefined, Row>();
  for (const group of groups) {
    const name = group.members[0];
    if (group.across === null) rows.set(name, { name, all: group, across: new Map() });
    else rows.get(name)?.across.set(group.across, group);
  }
  return [...rows.values()];
}

/** What a cell or the chart can show, the most telling first. */
export function choicesOf(cube: Cube): Shown[] {
  const outcome: Shown[] = cube.outcome
    ? [
        {
          name: cube.outcome,
          format: cube.is_rate ? "percent" : "number",
          of: (group) => group?.outcome?.value ?? null,
        },
      ]
    : [];
  const measures = cube.measures.map(
    (name, place): Shown => ({ name, format: "number", of: (group) => group?.measures[place] ?? null }),
  );
  return [...outcome, ...measures, { name: "Units", format: "count", of: (group) => group?.units ?? null }];
}

export function intervalOf({ outcome }: Group, format: Format): string {
  // A single reading says nothing of its own error.
  if (!outcome || !(outcome.low < outcome.high)) return "–";
  return `${formatted(outcome.low, format)} to ${formatted(outcome.high, format)}`;
}

/** Whether a group's interval lies wholly to one side of the total's value. */
export function standing({ outcome }: Group, total: Group): "above" | "below" | undefined {
  if (!outcome || !total.outcome || !(outcome.low < outcome.high)) return undefined;
  return outcome.high < total.outcome.value ? "below" : outcome.low > total.outcome.value ? "above" : undefined;
}

/** Gaps go last. */
export function sorted(rows: Row[], shown: Shown, order: string | null): Row[] {
  if (order !== "up" && order !== "down") return rows;
  const key = (row: Row) => (shown.of(row.all) ?? Number.NaN) * (order === "up" ? 1 : -1);
  return rows.toSorted((a, b) => Number(Number.isNaN(key(a))) - Number(Number.isNaN(key(b))) || key(a) - key(b) || 0);
}
