import fc from "fast-check";
import { expect, test } from "vitest";
import { spansOf } from "./spans";

const at = (ms: number | null) => (ms === null ? null : new Date(ms).toISOString());

test("a running step reaches to now, and a waiting one has no bar", () => {
  const steps = [
    [1000, 2000],
    [2000, null],
    [null, null],
  ].map(([from = null, to = null]) => ({ started: at(from), finished: at(to) }));
  expect(spansOf(steps, 5000)).toEqual({ spans: [{ from: 0, to: 0.25 }, { from: 0.25, to: 1 }, null], seconds: 4 });
});

test("bars stay inside the chart, even if the browser's clock is wrong", () => {
  const time = fc.option(fc.nat(1e6));
  const step = fc.record({ started: time.map(at), finished: time.map(at) });
  fc.assert(
    fc.property(fc.array(step), fc.nat(1e6), (steps, now) =>
      spansOf(steps, now).spans.every((span) => !span || (span.from >= 0 && span.from <= span.to && span.to <= 1)),
    ),
    { seed: 1 },
  );
});
