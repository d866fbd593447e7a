import { List } from "@mantine/core";
import { guessOnly } from "./settings";

/** What was guessed, assumed or left out on the way to a table. */
export function Guesses({ notes }: { notes: string[] }) {
  return (
    <List size="sm" spacing={2} c="dimmed" aria-label="Guesses">
      {[...new Set(notes)].map((note) => (
        <List.Item key={note}>{guessOnly(note)}</List.Item>
      ))}
    </List>
  );
}
