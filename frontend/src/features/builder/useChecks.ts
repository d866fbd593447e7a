import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { http, type Schemas } from "@/api/client";
import { isActive, type Run, runOptions, useLiveRun } from "@/shared/runs/run";
import { type Draft, runnable } from "@/shared/workflow/document";
import { own } from "@/shared/workflow/values";
import { problemsOf } from "./problems";

export const trialOf = ({ document, values }: Draft, runs: number[]): Schemas["DraftTrial"] => ({
  draft: runnable(document),
  inputs: values,
  runs,
});

export const validated = async (body: Schemas["DraftTrial"]) =>
  (await http.POST("/api/workflows/validate", { body, params: { query: { column_limit: 0 } } }))
    .data as Schemas["Validation"];

/** The draft's problems, and each step's last run, kept up to date. `runs` has the newest first. */
export function useChecks(draft: Draft, runs: number[]) {
  const [rested] = useDebouncedValue(draft, 200);
  const newest = useLiveRun(runs[0]).data;
  const trial = trialOf(rested, runs);
  const isEmpty = !rested.document.nodes.length;
  const { data, error } = useQuery({
    // A run that has ended may tell more columns.
    queryKey: ["post", "/api/workflows/validate", trial, isActive(newest)],
    queryFn: () => validated(trial),
    placeholderData: keepPreviousData,
    enabled: !isEmpty,
    gcTime: 10_000,
  });
  const results = data?.results ?? {};
  const earlier = useQueries({
    queries: [...new Set(Object.values(results).map(({ run }) => run))].map((id) => ({
      ...runOptions(id),
      refetchInterval: ({ state }: { state: { data?: Run } }) => isActive(state.data) && 3000,
    })),
  });
  const problems = useMemo(() => (data && !isEmpty ? problemsOf(rested.document, data) : []), [data, rested, isEmpty]);

  function lastOf(step: string) {
    const last = own(results, step);
    const run = earlier.find(({ data }) => data?.id === last?.run)?.data as Run | undefined;
    const node = run?.nodes.find(({ node }) => node === step);
    return last && run && node && { run, node, stale: last.stale };
  }

  return { problems, error, newest, trial, lastOf };
}

export type Checks = ReturnType<typeof useChecks>;
