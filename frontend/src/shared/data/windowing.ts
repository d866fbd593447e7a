export const ROW_HEIGHT = 28;
export const COLUMN_WIDTH = 148;
export const HEAD_HEIGHT = 62;
export const GUTTER = 76;
export const TILE = { rows: 100, columns: 25 };

// Browsers cut elements off at 17 to 33 million pixels.
const MOST_TRAVEL = 8e6;

export type Span = { first: number; count: number };

/** How the scroll bar moves through `total` rows, `fitting` of which show at once. A long table moves faster. */
export function rowScale(total: number, fitting: number) {
  const last = Math.max(0, total - fitting);
  const step = Math.min(ROW_HEIGHT, MOST_TRAVEL / Math.max(last, 1));
  const travel = Math.ceil(last * step);
  return {
    travel,
    topOf: (row: number) => Math.min(row, last) * step,
    at(top: number): Span {
      const first = top >= travel - 1 ? last : Math.min(last, Math.max(0, Math.round(top / step)));
      return { first, count: Math.min(fitting, total - first) };
    },
  };
}

export function columnsAt(left: number, width: number, total: number): Span {
  const first = Math.min(Math.max(0, Math.floor(left / COLUMN_WIDTH)), Math.max(0, total - 1));
  return { first, count: Math.min(Math.ceil(width / COLUMN_WIDTH) + 1, total - first) };
}

export const placesOf = ({ first, count }: Span): number[] => Array.from({ length: count }, (_, n) => first + n);

/** Where the tiles that hold the span start. */
export const tilesOf = (span: Span, size: number): number[] => [
  ...new Set(placesOf(span).map((place) => place - (place % size))),
];

/** A reading as the file has it, less the noise of binary fractions. */
export function cellText(value: string | number | boolean | null | undefined, type?: string): string {
  if (value === null || value === undefined) return "";
  if (type === "time") return String(value).slice(0, 19).replace("T00:00:00", "").replace("T", " ");
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  return String(Number(value.toPrecision(Math.fround(value) === value && Math.abs(value) < 1e5 ? 7 : 12)));
}
