import type { Schemas } from "@/api/client";
import { unpacked } from "@/shared/data/lists";

export const WAYS = {
  value: "By a column's value",
  time: "By time",
  dataset: "With another dataset",
  formula: "By a condition",
};
export type Way = keyof typeof WAYS;

export const wayOf = (address: URLSearchParams): Way =>
  (Object.keys(WAYS) as Way[]).find((way) => way === address.get("way")) ?? "value";

/** The two groups that the address names, once it names both. `time` stands in for a column that is left out. */
export function groupsOf(address: URLSearchParams, time?: string): Schemas["ComparisonQuery"] | undefined {
  const way = wayOf(address);
  const [a, b, at] = ["a", "b", "at"].map((name) => address.get(name)?.trim() || undefined);
  if (way === "formula") return a || b ? { a, b } : undefined;
  if (way === "dataset") return Number(address.get("other")) ? { other: Number(address.get("other")) } : undefined;
  const column = address.get("column") ?? (way === "time" ? time : undefined);
  if (!column) return undefined;
  if (at) return { groups: { column, at } };
  const values = unpacked(a ?? null);
  return values?.length ? { groups: { column, a: values, b: unpacked(b ?? null) ?? [] } } : undefined;
}
