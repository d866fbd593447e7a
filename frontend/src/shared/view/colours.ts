/** The colours of the server's charts (views/charts.py). They differ in lightness as well as hue. */
export const COLOURS = { main: "#22577a", bad: "#c8452d", good: "#8fa6ba", muted: "#6b7683", second: "#e09f3e" };

const ON_DARK: Record<string, string> = {
  [COLOURS.main]: "#6fb3e0",
  [COLOURS.bad]: "#ff8a6b",
  [COLOURS.good]: "#62788c",
  [COLOURS.muted]: "#9aa6b2",
  "rgba(200, 69, 45, 0.09)": "rgba(255, 138, 107, 0.14)",
  "rgba(255,255,255,0.85)": "rgba(24, 30, 38, 0.85)",
  "#dce8f2": "#1f3547",
  "#f6d9d2": "#4a2a26",
  "#e9edf1": "#2c3642",
  "#2a3440": "#d3dae2",
};

/** A copy of a figure's data or layout, which Plotly is free to change. */
export function themed<T>(figure: T, dark: boolean): T {
  const swapped = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(swapped) : typeof value === "string" ? (ON_DARK[value] ?? value) : value;
  return JSON.parse(JSON.stringify(figure, (key, value) => (dark && key.includes("color") ? swapped(value) : value)));
}
