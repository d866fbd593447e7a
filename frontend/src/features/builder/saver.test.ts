import { expect, test, vi } from "vitest";
import { documentOf } from "@/shared/workflow/document";
import { Saver, type Stored } from "./saver";

const named = (name: string) => ({ document: documentOf({ name }), values: {} });

test("edits that only the browser holds outlast another tab's saving", () => {
  const storage = new Map<string, string>();
  vi.useFakeTimers().stubGlobal("localStorage", {
    getItem: (key: string) => storage.get(key) ?? null,
    setItem: (key: string, text: string) => storage.set(key, text),
    removeItem: (key: string) => storage.delete(key),
  });
  const stored = { id: 1, revision: 1 } as Stored;
  const tab = () => new Saver(named("Stored"), stored, () => "draft");
  const [mine, other] = [tab(), tab()];
  mine.edited(named("Mine"));
  other.edited(named("O"));
  other.edited(named("Other"));
  other.adopt(stored, named("Other"));
  expect(tab().first.document.name).toBe("Mine");
  mine.adopt(stored, named("Other"));
  expect(storage.size).toBe(0);
});
