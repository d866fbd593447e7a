import type { Schemas } from "@/api/client";
import { formatted } from "@/shared/format";
import type { Finding } from "./terms";

export type Numbers = Pick<Schemas["Measured"], "share" | "inside" | "outside" | "p_adjusted" | "strength" | "gain">;
export type Figure = { name: string; value: string; meaning: string; range?: string };

/** Those that these numbers have, each with what it means. */
export function figuresOf(numbers: Numbers, { is_rate, target }: Pick<Finding, "is_rate" | "target">): Figure[] {
  const { share, inside, outside, gain, p_adjusted, strength } = numbers;
  const level = (value: number | null) => formatted(value, is_rate ? "percent" : "number");
  const what = is_rate ? "Bad" : `Mean ${target}`;
  const figures: (Figure | false)[] = [
    share !== null && { name: "Units affected", value: formatted(share, "percent"), meaning: "They meet the rule." },
    inside !== null && {
      name: `${what} among them`,
      value: level(inside.value),
      range: `${level(inside.low)} to ${level(inside.high)}`,
      meaning: "With its 95% range.",
    },
    outside !== null && { name: `${what} elsewhere`, value: level(outside), meaning: "On all other units." },
    gain !== null &&
      is_rate &&
      (inside?.value ?? 0) > (outside ?? 0) && {
        name: "Gain if avoided",
        value: formatted(gain, "percent"),
        meaning: "Of the bad units, if it is real.",
      },
    strength !== null && {
      name: "Strength",
      value: strength.toFixed(1),
      meaning: "In standard errors. Chance often gives 2 or 3.",
    },
    p_adjusted !== null && {
      name: "Adjusted p",
      value: formatted(p_adjusted, "p"),
      meaning: "How often the whole search finds this much by chance.",
    },
  ];
  return figures.filter((figure) => figure !== false);
}
