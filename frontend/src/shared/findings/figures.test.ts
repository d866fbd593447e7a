import { expect, test } from "vitest";
import { figuresOf } from "./figures";

const numbers = {
  share: 0.1,
  inside: { value: 0.3, low: 0.2, high: 0.4 },
  outside: 0.05,
  gain: 1 / 3,
  strength: 4.9,
  p_adjusted: null,
};
const shown = (...given: Parameters<typeof figuresOf>) =>
  Object.fromEntries(figuresOf(...given).map(({ name, value }) => [name, value]));

test("a rate is a percentage, and a mean is not", () => {
  expect(shown(numbers, { is_rate: true, target: "grade" })).toMatchObject({
    "Bad among them": "30.0%",
    "Gain if avoided": "33.3%",
  });
  expect(shown(numbers, { is_rate: false, target: "haze" })).toEqual({
    "Units affected": "10.0%",
    "Mean haze among them": "0.3",
    "Mean haze elsewhere": "0.05",
    Strength: "4.9",
  });
});

test("nothing is gained by avoiding a rule that lowers scrap, and a zero is still shown", () => {
  const good = shown({ ...numbers, outside: 0.5, p_adjusted: 0 }, { is_rate: true, target: "grade" });
  expect(good).not.toHaveProperty("Gain if avoided");
  expect(good["Adjusted p"]).toBe("< 0.0001");
});
