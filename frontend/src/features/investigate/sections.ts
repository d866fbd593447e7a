import { guessesOnly } from "@/shared/data/settings";
import type { Part } from "@/shared/view/types";

export type Section = { id: string; title: string; parts: Part[] };

/** A view cut at its main headings, for an index. Suspects get an entry too, though they stand under the causes. */
export function sectionsOf(parts: Part[]): Section[] {
  let open: Section = { id: "answer", title: "The answer", parts: [] };
  const sections = [open];
  for (const part of guessesOnly(parts)) {
    if (part.type === "heading" && (part.level === 1 || part.text.startsWith("Suspects:"))) {
      const title = part.level === 1 ? part.text : "Suspects";
      const id =
        title
          .toLowerCase()
          .match(/[\p{L}\d]+/gu)
          ?.join("-") ?? "";
      open = {
        id: !id || sections.some((other) => other.id === id) ? `part-${sections.length}` : id,
        title,
        parts: [],
      };
      sections.push(open);
      open.parts.push({ ...part, level: 1 });
    } else open.parts.push(part);
  }
  return sections;
}
