import type { Schemas } from "@/api/client";

export type Input = Schemas["ModelInput"];
export type Readings = Map<string, string>;

/** A unit in the middle of the usual ranges. */
export const usualUnit = (inputs: Input[]): Readings =>
  new Map(
    inputs.map(({ name, usual, levels }) => [
      name,
      usual ? String(Number((usual.reduce((low, high) => low + high) / 2).toPrecision(6))) : (levels?.[0] ?? ""),
    ]),
  );

/** A shell command that scores the unit. No column's name can end its quotes. */
export function restCall(origin: string, model: number, readings: Readings): string {
  const body = JSON.stringify({ unit: Object.fromEntries(readings) }).replaceAll("'", "\\u0027");
  return [
    `curl ${origin}/api/models/${model}/score`,
    `-H "Authorization: Bearer $YIELDMINER_TOKEN"`,
    `-H "Content-Type: application/json"`,
    `-d '${body}'`,
  ].join(" \\\n  ");
}
