import { COLOURS } from "@/shared/view/colours";
import { axis, figure, label } from "@/shared/view/figure";
import type { ChartPart } from "@/shared/view/types";
import type { Row, Shown } from "./pivot";

const MOST_POINTS = 400;
const SERIES = [
  [COLOURS.main, "circle"],
  [COLOURS.second, "square"],
  [COLOURS.bad, "diamond"],
  [COLOURS.good, "triangle-up"],
  [COLOURS.muted, "x"],
];

/** The rows in their order, with a series for each member of the pivot if there are few. */
export function cubeChart(total: Row, all: Row[], level: string, shown: Shown, isOutcome: boolean): ChartPart {
  const rows = all.slice(0, MOST_POINTS);
  const names = rows.map(({ name }) => label(name ?? "", 24));
  const members = total.across.size <= SERIES.length ? [...total.across.keys()] : [];
  const traces = (members.length ? members : [undefined]).map((member, place, series) => {
    const groups = rows.map((row) => (member === undefined ? row.all : row.across.get(member)));
    const [color, symbol] = SERIES[place] ?? [];
    const base = {
      y: groups.map(shown.of),
      customdata: names,
      ...(member !== undefined && { name: label(member, 30) }),
    };
    const hovertemplate = "%{customdata}: %{y}<extra></extra>";
    if (shown.format === "count") return { ...base, hovertemplate, type: "bar", marker: { color } };
    const reach = (end: "low" | "high") => groups.map((g) => g?.outcome && Math.abs(g.outcome[end] - g.outcome.value));
    return {
      ...base,
      hovertemplate,
      type: "scatter",
      mode: "markers",
      x: rows.map((_, at) => at + (place - (series.length - 1) / 2) * 0.12),
      marker: { color, symbol, size: rows.length > 80 ? 5 : 8 },
      error_y: {
        visible: isOutcome && (series.length === 1 || rows.length <= 8),
        array: reach("high"),
        arrayminus: reach("low"),
        color,
        thickness: 1,
        width: 0,
      },
    };
  });
  const tickvals = rows.map((_, at) => at).filter((at) => at % Math.ceil(rows.length / 16) === 0);
  const overall = shown.format === "count" ? null : shown.of(total.all);
  const line = { color: COLOURS.muted, width: 1, dash: "dot" };
  const title = `${shown.name} by ${level}${all.length > rows.length ? `, the first ${MOST_POINTS}` : ""}`;
  return figure(title, traces, {
    height: 230,
    barmode: "stack",
    xaxis: axis(level, {
      tickvals,
      ticktext: tickvals.map((at) => names[at]),
      showgrid: false,
      range: [-0.6, rows.length - 0.4],
    }),
    yaxis: axis(shown.name, { tickformat: shown.format === "percent" ? ".1~%" : "" }),
    shapes: overall === null ? [] : [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: overall, y1: overall, line }],
  });
}
