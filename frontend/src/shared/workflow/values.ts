export type Path = (string | number)[];
export type Values = Record<string, unknown>;

export const isRecord = (value: unknown): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Only a record's own entry, since a column or an input may be called `constructor`. */
export const own = <T>(record: Record<string, T>, key: string | number): T | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

export const mapValues = <T, U>(record: Record<string, T>, made: (value: T, key: string) => U): Record<string, U> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, made(value, key)]));

export const kept = <T>(record: Record<string, T>, keep: (key: string, value: T) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(record).filter(([key, value]) => keep(key, value)));

export const valueAt = (whole: unknown, path: Path): unknown =>
  path.reduce((part, key) => (isRecord(part) || Array.isArray(part) ? own(part as Values, key) : undefined), whole);

/** A copy with one value changed. Undefined takes the entry away, and with it any record that it leaves empty. */
export function withValue(whole: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(whole, [key]), rest, value);
  if (typeof key === "number") {
    const items = Array.isArray(whole) ? whole : [];
    return items.toSpliced(key, 1, ...(inner !== undefined ? [inner] : rest.length ? [{}] : []));
  }
  const record = kept({ ...(isRecord(whole) ? whole : {}), [key]: inner }, (_, each) => each !== undefined);
  return Object.keys(record).length ? record : undefined;
}

export const withEntry = (whole: Values, path: Path, value: unknown) => (withValue(whole, path, value) ?? {}) as Values;

/** As `Map.groupBy`, which Node 20 lacks. */
export function grouped<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map(items.map((item) => [keyOf(item), [] as T[]]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return groups;
}
