import fc from "fast-check";
import { expect, test } from "vitest";
import { nextToDo } from "./queue";

test("wherever one starts, even outside the queue, each finding comes up once", () => {
  const id = fc.integer({ min: 1, max: 20 });
  fc.assert(
    fc.property(fc.uniqueArray(id), id, (ids, start) => {
      const done: number[] = [];
      for (let at: number | undefined = start; at; at = nextToDo(ids, at, done)) done.push(at);
      expect(done.toSorted()).toEqual([...new Set([...ids, start])].toSorted());
    }),
    { seed: 1 },
  );
});

test("those below come before those that were skipped", () => {
  expect(nextToDo([1, 2, 3, 4], 2, [3])).toBe(4);
});
