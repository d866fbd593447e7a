import { afterEach, expect, test, vi } from "vitest";
import { type Cluster, completedChart, onLocalClock } from "./charts";

afterEach(() => vi.unstubAllEnvs());

test("times are drawn on the reader's clock", () => {
  vi.stubEnv("TZ", "Asia/Shanghai");
  expect(onLocalClock("2026-03-01T20:30:05.25Z")).toBe("2026-03-02T04:30:05");
});

test("workers of one name keep a bar each, and the name stays text", () => {
  const workers = [3, 5].map((completed) => ({ name: "<b>", completed }));
  const { data, layout } = completedChart({ workers } as Cluster);
  expect(data).toMatchObject([{ x: [0, 1], y: [3, 5] }]);
  expect(layout.xaxis).toMatchObject({ ticktext: ["&lt;b&gt;", "&lt;b&gt;"] });
});
