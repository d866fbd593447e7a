import { useQueries } from "@tanstack/react-query";
import { api } from "@/api/client";

/** A column with more values is a measurement or an id. */
const MOST = 20;
const MISSING = "(missing)";

/** A column's values in those of the datasets that have it. */
export function useGrades(datasets: number[], column: unknown): string[] {
  const replies = useQueries({
    queries: (column && typeof column === "string" ? [...new Set(datasets)] : []).map((id) =>
      api.queryOptions("get", "/api/datasets/{id}/values", {
        params: { path: { id }, query: { column: String(column) } },
      }),
    ),
  });
  const names = replies.flatMap(({ data }) => (data && data.total <= MOST ? data.items.map(({ name }) => name) : []));
  return [...new Set(names)].filter((name) => name && name !== MISSING);
}
