import type { Part } from "@/shared/view/types";

/** The app's names for the command line's options, which the server's messages speak of. */
const LABELS: Record<string, string> = {
  sheet: "Sheet",
  encoding: "Text encoding",
  separator: "Separator",
  decimal: "Decimal mark",
  "header-row": "Line of the column names",
  "units-row": "Line of the units",
  "date-order": "Date order",
  type: "Column types",
  bad: "What is bad",
  lot: "Lot",
  time: "Time",
  product: "Product",
  defect: "Defect code",
  retests: "Retested units",
  keep: "Keep despite a leak warning",
  catalogue: "Parameter catalogue",
};

const OPTION = `(?<=^|[ (])--(${Object.keys(LABELS).join("|")})(?![\\w-])`;
const VALUE = "(?: (?:dmy|mdy|ymd|high|low|[.,](?= or|$)))?";
const ADVICE = new RegExp(`[;.] (?:say otherwise with )?${OPTION}[^:]*$`);
const MENTION = new RegExp(`${OPTION}${VALUE}(?: or --\\1${VALUE})*`, "g");

/** A message of the server's, with each option named as its control is. */
export const inAppWords = (text: string): string =>
  text.replace(MENTION, (_, name: string) => `“${LABELS[name]}”`).replace(/”$/, "”.");

/** A guess without its advice on options, since the controls stand beside it. Advice that lists the choices stays. */
export const guessOnly = (note: string): string => inAppWords(note.replace(ADVICE, "."));

export const guessesOnly = (parts: Part[]): Part[] =>
  parts.map((part) => (part.type === "text" && part.tone === "note" ? { ...part, text: guessOnly(part.text) } : part));
