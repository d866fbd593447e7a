import type { NodeRun } from "@/shared/runs/run";

type Timed = Pick<NodeRun, "started" | "finished">;

/** Each step's start and end as shares of the whole, which lasts `seconds`. A step that never ran has none. */
export function spansOf(steps: Timed[], now: number) {
  const times = steps.map(({ started, finished }) =>
    started
      ? { start: Date.parse(started), end: Math.max(finished ? Date.parse(finished) : now, Date.parse(started)) }
      : null,
  );
  const known = times.filter((time) => time !== null);
  const first = Math.min(...known.map(({ start }) => start));
  const whole = Math.max(1, ...known.map(({ end }) => end - first));
  const spans = times.map((time) => time && { from: (time.start - first) / whole, to: (time.end - first) / whole });
  return { spans, seconds: known.length ? whole / 1000 : 0 };
}
