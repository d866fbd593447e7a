import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, queryClient, refresh, type Schemas } from "@/api/client";

export type Run = Schemas["RunReply"];
export type NodeRun = Schemas["NodeReply"];

export const isActive = (run: Pick<Run, "state"> | undefined) => run?.state === "queued" || run?.state === "running";

export const runOptions = (id: number) => api.queryOptions("get", "/api/runs/{id}", { params: { path: { id } } });

/** A run that keeps itself up to date until it ends. */
export function useLiveRun(id: number | undefined) {
  // Slow polling beside the stream notices an ended sign-in or a lost server, which a stream does not tell.
  const query = useQuery({
    ...runOptions(id ?? 0),
    enabled: id !== undefined,
    refetchInterval: ({ state }) => isActive(state.data) && 3000,
  });
  const active = isActive(query.data);
  useEffect(() => {
    if (id === undefined || !active) return;
    const stream = new EventSource(`/api/runs/${id}/events`);
    stream.addEventListener("run", (event) => {
      const status: Partial<Run> & Pick<Run, "state"> = JSON.parse(event.data);
      queryClient.setQueryData<Run>(runOptions(id).queryKey, (run) => run && { ...run, ...status });
    });
    return () => {
      stream.close();
      refresh("/api/findings", "/api/runs/{id}/log");
    };
  }, [id, active]);
  return query;
}

/** The share of a run's steps that is done. */
export function progressOf({ nodes }: Pick<Run, "nodes">): number {
  const done = nodes.map(({ state, progress }) => (state === "waiting" ? 0 : state === "running" ? progress : 1));
  return done.reduce((sum, share) => sum + share, 0) / (done.length || 1);
}

/** From its start to its end, or to now. */
export function secondsOf({ started, finished }: Pick<Run, "started" | "finished">): number | undefined {
  if (!started) return undefined;
  return Math.max(0, (finished ? Date.parse(finished) : Date.now()) - Date.parse(started)) / 1000;
}
