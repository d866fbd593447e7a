import type { ChartPart } from "./types";

/** Users' text for a chart. Plotly reads tags in every label, and `%{...}` in hover templates. */
export function label(text: string, most = 60): string {
  const short = text.length <= most ? text : `${text.slice(0, most - 1)}…`;
  return short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("%{", "%&#123;");
}

export const axis = (title: string, options: object = {}) => ({
  title: { text: label(title), standoff: 8 },
  gridcolor: "#e9edf1",
  zeroline: false,
  automargin: true,
  ticklabelstandoff: 4,
  ...options,
});

/** A chart made in the browser, with the look of the server's. */
export function figure(title: string, data: ChartPart["data"], layout: object): ChartPart {
  const base = {
    height: 270,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    font: { size: 12, color: "#2a3440" },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: data.filter((trace) => "name" in trace).length > 1,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  };
  return { type: "chart", title, data, layout: { ...base, ...layout }, wide: false };
}
