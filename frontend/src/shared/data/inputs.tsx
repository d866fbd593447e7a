import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useState } from "react";

type Props = Omit<TextInputProps, "onChange"> & { value: string; onChange: (value: string) => void };

/** A field that reports once typing pauses, so that its value can live in the address. */
export function SlowInput({ value, onChange, ...props }: Props) {
  const [typed, setTyped] = useState<string>();
  const report = useDebouncedCallback(onChange, 250);
  return (
    <TextInput
      {...props}
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value);
        report(target.value);
      }}
      onBlur={() => {
        report.flush();
        setTyped(undefined);
      }}
    />
  );
}

export function SearchField({ label, ...props }: Props & { label: string }) {
  const icon = <Search size={15} />;
  return (
    <SlowInput type="search" aria-label={label} placeholder={label} maxLength={200} leftSection={icon} {...props} />
  );
}
