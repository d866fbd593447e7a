/** A list of names as one value of the address. */
export const packed = (names: string[]): string => JSON.stringify(names);

/** Undefined for a value that is absent, or that was damaged on its way. */
export function unpacked(text: string | null): string[] | undefined {
  try {
    const names: unknown = JSON.parse(text ?? "");
    return Array.isArray(names) ? names.map(String) : undefined;
  } catch {
    return undefined;
  }
}
