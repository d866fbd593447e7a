import { expect, test } from "vitest";
import { guessOnly, inAppWords } from "./settings";

test.each([
  ["Name the bad one with --bad.", "Name the bad one with “What is bad”."],
  ["Say which with --date-order dmy or --date-order mdy.", "Say which with “Date order”."],
  [
    "Say which is the decimal mark with --decimal . or --decimal ,",
    "Say which is the decimal mark with “Decimal mark”.",
  ],
  ["There is no column 'a--lot' or '--lots'.", "There is no column 'a--lot' or '--lots'."],
])("an option is named as its control: %s", (message, said) => expect(inAppWords(message)).toBe(said));

test.each([
  ["'lot' is taken as the lot; --lot names another column, or none.", "'lot' is taken as the lot."],
  ["Low values are taken as bad; say otherwise with --bad high or --bad low.", "Low values are taken as bad."],
  ["'B' is read; --sheet names another: A, C.", "'B' is read; “Sheet” names another: A, C."],
  ["There is no lot column; runs stand in for lots.", "There is no lot column; runs stand in for lots."],
])("a guess loses only its advice: %s", (note, said) => expect(guessOnly(note)).toBe(said));
