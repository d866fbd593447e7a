import type { Schemas } from "@/api/client";

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** For a POSIX shell. It expands nothing in a here-document with a quoted end, and no line of JSON can be that end. */
export function commandFor(origin: string, submission: Schemas["Submission"]): string {
  // Pasted into a terminal, characters beyond ASCII may be recoded or taken for keys.
  const body = JSON.stringify(submission, null, 1).replace(
    /[\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `curl -sS --globoff ${quoted(`${origin}/api/runs`)} \\
  -H "Authorization: Bearer $YIELDMINER_TOKEN" \\
  -H 'Content-Type: application/json' --data-binary @- <<'END'
${body}
END
`;
}
