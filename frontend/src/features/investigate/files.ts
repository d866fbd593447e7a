const COMPANIONS = {
  catalogue: /catalog|katalog|limits|(?<![a-z])spec/i,
  grades: /grade|result|label|outcome|quality|yield/i,
};

type Sized = { name: string; size: number };
export type Sorted<T> = { dataset: T; grades?: T; catalogue?: T };

/** The largest of the dropped files holds the readings. The others must say by their names what they are. */
export function sortFiles<T extends Sized>(files: T[]): Sorted<T> | undefined {
  const [dataset, ...others] = files.toSorted((a, b) => b.size - a.size);
  if (!dataset) return undefined;
  const sorted: Sorted<T> = { dataset };
  for (const file of others) {
    // A word that the readings' name has too tells nothing: these may be two weeks of one export.
    const kind = (["catalogue", "grades"] as const).find(
      (kind) => COMPANIONS[kind].test(file.name) && !COMPANIONS[kind].test(dataset.name),
    );
    if (!kind || sorted[kind]) return undefined;
    sorted[kind] = file;
  }
  return sorted;
}
