import { useComputedColorScheme } from "@mantine/core";
import { useElementSize, useIntersection } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { themed } from "./colours";
import type { ChartPart } from "./types";
import classes from "./view.module.css";

const plotly = () => import("plotly.js-cartesian-dist-min").then((module) => module.default);

// One chart at a time, with a pause after each, so that a page of them never blocks the keyboard.
let queue: Promise<unknown> = Promise.resolve();
function inTurn(draw: () => Promise<unknown>) {
  queue = queue.then(draw).then(() => new Promise((done) => setTimeout(done)), reportError);
}

/** Drawn once it comes near the window. Plotly loads with the first one. */
export function Chart({ chart }: { chart: ChartPart }) {
  const dark = useComputedColorScheme() === "dark";
  const { ref, width } = useElementSize();
  const { ref: watched, entry } = useIntersection({ rootMargin: "600px" });
  const [plot, setPlot] = useState<HTMLElement | null>(null);
  const [seen, setSeen] = useState(false);
  if (entry?.isIntersecting && !seen) setSeen(true);

  useEffect(() => {
    if (!plot || !seen || !width) return;
    let wanted = true;
    inTurn(async () => {
      const library = await plotly();
      if (!wanted) return;
      const layout = themed(chart.layout, dark);
      const font = { ...(layout.font as object), family: getComputedStyle(plot).fontFamily };
      await library.react(plot, themed(chart.data, dark), { ...layout, width, font }, { displayModeBar: false });
    });
    return () => {
      wanted = false;
    };
  }, [plot, seen, width, chart, dark]);

  useEffect(() => {
    if (plot && seen) return () => inTurn(async () => (await plotly()).purge(plot));
  }, [plot, seen]);

  return (
    <figure ref={watched} className={classes.figure} data-wide={chart.wide || undefined}>
      <figcaption>{chart.title}</figcaption>
      <div ref={ref} className={classes.plot} style={{ height: Number(chart.layout.height) }}>
        <div ref={setPlot} role="img" aria-label={chart.title} />
      </div>
    </figure>
  );
}
