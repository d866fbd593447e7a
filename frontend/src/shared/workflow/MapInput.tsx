import { Button, Group, Stack, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { ColumnPicker } from "@/shared/data/ColumnPicker";
import type { ColumnSource } from "@/shared/data/columns";
import { orTyped } from "./Control";
import type { Shape } from "./shape";

type Props = {
  shape: Shape;
  columns?: ColumnSource;
  disabled?: boolean;
  names: string[];
  entry: (name: string) => ReactNode;
};

/** Values by name. A name whose value is empty is not kept. */
export function MapInput({ shape, columns, disabled, names, entry }: Props) {
  const [shown, setShown] = useState(names);
  const [typed, setTyped] = useState("");
  const label = `Add to ${shape.title}`;

  function add(name: string | null) {
    if (name) setShown([...shown, ...names, name]);
    setTyped("");
  }

  const adder =
    shape.keys?.kind === "column" ? (
      <ColumnPicker
        aria-label={label}
        placeholder="Add a column"
        source={orTyped(columns)}
        value={null}
        onChange={add}
      />
    ) : (
      <Group gap={6} wrap="nowrap">
        <TextInput aria-label={label} flex={1} value={typed} onChange={({ target }) => setTyped(target.value)} />
        <Button variant="default" onClick={() => add(typed)}>
          Add
        </Button>
      </Group>
    );
  return (
    <Stack gap="xs">
      {[...new Set([...shown, ...names])].map((name) => (
        <div key={name}>{entry(name)}</div>
      ))}
      {!disabled && <div key={shown.length}>{adder}</div>}
    </Stack>
  );
}
