import fc from "fast-check";
import { expect, test } from "vitest";
import { fileSize } from "./names";
import { COLUMN_WIDTH, cellText, columnsAt, placesOf, rowScale, tilesOf } from "./windowing";

const seeded = { seed: 1 };
const tables = [fc.integer({ min: 1, max: 60_000_000 }), fc.integer({ min: 1, max: 60 })] as const;

test("the scroll bar reaches the first and the last row within the height that browsers allow", () => {
  const property = fc.property(...tables, (total, fitting) => {
    const { at, travel } = rowScale(total, fitting);
    expect(travel).toBeLessThan(17e6);
    expect(at(0).first).toBe(0);
    expect(placesOf(at(travel)).at(-1)).toBe(total - 1);
  });
  fc.assert(property, seeded);
});

test("going to a row shows it, though browsers scroll by whole pixels", () => {
  const property = fc.property(...tables, fc.nat(), (total, fitting, any) => {
    const { at, topOf } = rowScale(total, fitting + 20);
    expect(placesOf(at(Math.floor(topOf(any % total))))).toContain(any % total);
  });
  fc.assert(property, seeded);
});

test("the columns in view are drawn, and their tiles fetched", () => {
  expect(columnsAt(24.5 * COLUMN_WIDTH, 3 * COLUMN_WIDTH, 10_000)).toEqual({ first: 24, count: 4 });
  expect(columnsAt(0, 2000, 3)).toEqual({ first: 0, count: 3 });
  expect(tilesOf({ first: 24, count: 4 }, 25)).toEqual([0, 25]);
});

test("a cell keeps its digits", () => {
  const values = [0.1 + 0.2, Math.fround(1.23), 1234567.891, 20240131001, "00417", null];
  expect(values.map((value) => cellText(value))).toEqual(["0.3", "1.23", "1234567.891", "20240131001", "00417", ""]);
  expect(cellText("2024-03-01T06:30:00.120000", "time")).toBe("2024-03-01 06:30:00");
});

test("a size takes the unit that it rounds to", () => {
  expect([0, 999, 999_600, 1_234_000].map(fileSize)).toEqual(["0 bytes", "999 bytes", "1 MB", "1.23 MB"]);
});
