import { useQuery } from "@tanstack/react-query";
import { http } from "@/api/client";
import { useFilters } from "@/shared/findings/filters";

const LIMIT = 100;

/** Fetched once, so that nothing moves under the reviewer, and what was just reviewed can be reached again. */
export function useQueue() {
  const { line, run, kind } = useFilters();
  const query = { line, run, kind, waiting: true, limit: LIMIT };
  return useQuery({
    queryKey: ["review queue", query],
    queryFn: async () => (await http.GET("/api/findings", { params: { query } })).data,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
}

/** The next one that is not done, going round to those that were skipped. */
export function nextToDo(ids: number[], current: number | undefined, done: number[]): number | undefined {
  const place = ids.indexOf(current ?? 0);
  return [...ids.slice(place + 1), ...ids.slice(0, Math.max(place, 0))].find((id) => !done.includes(id));
}
