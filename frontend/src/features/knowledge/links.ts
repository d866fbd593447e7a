/** The address of the findings with these filters. */
export function listOf(filters: Record<string, string | undefined>): string {
  const given = Object.entries(filters).filter((pair): pair is [string, string] => pair[1] !== undefined);
  return `/knowledge?${new URLSearchParams(given)}`;
}
