import type { Schemas } from "@/api/client";
import { COLOURS } from "@/shared/view/colours";
import { axis, figure, label } from "@/shared/view/figure";
import type { ChartPart } from "@/shared/view/types";

export type Cluster = Schemas["ClusterReply"];
export type Worker = Schemas["WorkerReply"];

export const gigabytes = (bytes: number): number => Math.round(bytes / 1e8) / 10;

/** Plotly draws a time as it is written, whatever its zone. */
export function onLocalClock(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function overTime<T extends { time: string }>(
  title: string,
  samples: T[],
  lines: { name: string; color: string; of: (sample: T) => number; dash?: string }[],
  y: object,
): ChartPart {
  const x = samples.map((sample) => onLocalClock(sample.time));
  const mode = samples.length > 1 ? "lines" : "markers";
  const data = lines.map(({ name, color, of, dash }) => ({ name, x, y: samples.map(of), mode, line: { color, dash } }));
  const time = axis("Time", { type: "date", tickformat: "%H:%M:%S", nticks: 5, ticklabelstandoff: 6 });
  return figure(title, data, { xaxis: time, yaxis: y, height: 220, hovermode: "x unified" });
}

/** Whole-numbered ticks from zero, also while every count is zero. */
const countAxis = (title: string, counts: number[]) =>
  axis(title, { range: [0, 1.08 * Math.max(4, ...counts)], tickformat: ",d" });

export function queueChart({ history }: Cluster): ChartPart {
  const counts = history.flatMap(({ runs, running, ready }) => [runs, running, ready]);
  return overTime(
    "Work in hand",
    history,
    [
      { name: "Steps running", color: COLOURS.main, of: (sample) => sample.running },
      { name: "Steps ready", color: COLOURS.second, of: (sample) => sample.ready },
      { name: "Unfinished runs", color: COLOURS.muted, of: (sample) => sample.runs, dash: "dot" },
    ],
    countAxis("Count", counts),
  );
}

/** Bars stand at numbered places, since two workers may share a name. */
export function completedChart({ workers }: Cluster): ChartPart {
  const x = workers.map((_, place) => place);
  const y = workers.map((worker) => worker.completed);
  const names = workers.map((worker) => label(worker.name, 18));
  const bars = { type: "bar", x, y, width: 0.6, marker: { color: COLOURS.main }, hoverinfo: "y" };
  const range = [-0.5, Math.max(workers.length, 3) - 0.5];
  const xaxis = axis("Worker", { tickvals: x, ticktext: names, range });
  return figure("Completed steps per worker", [bars], { xaxis, yaxis: countAxis("Steps", y), height: 220 });
}

export function workerCharts({ history, slots, total_bytes }: Worker): ChartPart[] {
  const one = (title: string, of: (sample: Worker["history"][number]) => number, y: object) =>
    overTime(title, history, [{ name: title, color: COLOURS.main, of }], y);
  const completed = history.map((sample) => sample.completed);
  return [
    one("Busy slots", (sample) => sample.busy_slots, axis("Slots", { range: [0, 1.05 * slots] })),
    one("Completed steps", (sample) => sample.completed, countAxis("Steps", completed)),
    one("CPU", (sample) => sample.cpu_percent, axis("% of the machine", { range: [0, 105] })),
    one("Memory", (sample) => gigabytes(sample.used_bytes), axis("GB in use", { range: [0, gigabytes(total_bytes)] })),
  ];
}
