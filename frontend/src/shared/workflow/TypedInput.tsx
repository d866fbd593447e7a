import { Textarea, TextInput } from "@mantine/core";
import { deepEquals } from "@rjsf/utils";
import { useState } from "react";
import type { Looks } from "./looks";

const NUMBER = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?\s*$/i;

/** What is no number stays text, for the server to refuse by name. */
export const numberOrText = (text: string) => (NUMBER.test(text) ? Number(text) : text);

export function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const WAYS = {
  text: { read: (text: string) => text, write: String },
  number: { read: numberOrText, write: String },
  json: { read: jsonOrText, write: (value: unknown) => JSON.stringify(value) },
};

type Props = Looks & { as: keyof typeof WAYS; value: unknown; onChange: (value: unknown) => void };

/** Keeps the text as it is typed, such as `0.`, until the value changes from outside. */
export function TypedInput({ as, value, onChange, ...looks }: Props) {
  const read = (text: string) => (text ? WAYS[as].read(text) : undefined);
  const written = value === undefined ? "" : WAYS[as].write(value);
  const [text, setText] = useState(written);
  const [seen, setSeen] = useState(value);
  if (!deepEquals(seen, value)) {
    setSeen(value);
    if (!deepEquals(read(text), value)) setText(written);
  }
  const props = {
    ...looks,
    value: text,
    spellCheck: false,
    autoComplete: "off",
    onChange({ target }: { target: { value: string } }) {
      setText(target.value);
      onChange(read(target.value));
    },
  };
  if (as === "json") return <Textarea autosize maxRows={10} placeholder="JSON" {...props} />;
  return <TextInput inputMode={as === "number" ? "decimal" : "text"} {...props} />;
}
