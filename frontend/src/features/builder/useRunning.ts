import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, http, queryClient, refresh } from "@/api/client";
import { type Run, runOptions } from "@/shared/runs/run";
import type { Draft } from "@/shared/workflow/document";
import { needs, partOf } from "./graph";
import { problemsOf } from "./problems";
import { trialOf, validated } from "./useChecks";

const REMEMBERED = 10;

type Options = {
  workflow: number | undefined;
  /** A run to show beside the workflow's own. */
  origin: number | undefined;
  /** The id to list a new run under. */
  listedUnder: () => Promise<number | undefined>;
  onProblem: (step: string | null) => void;
};

/** The workflow's latest runs, and a way to start another. */
export function useRunning({ workflow, origin, listedUnder, onProblem }: Options) {
  const [started, setStarted] = useState<number[]>([]);
  const query = { workflow, limit: REMEMBERED };
  const listed = api.useQuery("get", "/api/runs", { params: { query } }, { enabled: !!workflow }).data?.items ?? [];
  const known = new Set([...started, ...listed.map(({ id }) => id), ...(origin ? [origin] : [])]);
  const start = useMutation({
    async mutationFn({ draft, until }: { draft: Draft; until?: string }) {
      // What comes after the step may be unfinished.
      const { document, values } = until === undefined ? draft : partOf(draft, needs(draft.document, until));
      const [problem] = problemsOf(document, await validated(trialOf({ document, values }, [])));
      if (problem) {
        notifications.show({ color: "orange", title: "It cannot run yet", message: problem.whole });
        return onProblem(problem.step);
      }
      const body = { workflow: document, inputs: values, until, draft_of: await listedUnder() };
      const run = (await http.POST("/api/runs", { body })).data as Run;
      queryClient.setQueryData<Run>(runOptions(run.id).queryKey, run);
      setStarted((earlier) => [run.id, ...earlier]);
      refresh("/api/runs");
    },
  });
  return { runs: [...known].sort((first, second) => second - first).slice(0, REMEMBERED), start };
}

export type Start = ReturnType<typeof useRunning>["start"];
