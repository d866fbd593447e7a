import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useState } from "react";
import { useAddress } from "@/shared/address";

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

/** The address's `search`. A new one starts at the first page or column. */
export function SearchField({ label, ...looks }: Pick<Props, "size" | "w" | "mr"> & { label: string }) {
  const [address, change] = useAddress();
  return (
    <SlowInput
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      w={280}
      leftSection={<Search size={15} />}
      value={address.get("search") ?? ""}
      onChange={(search) => change({ search, offset: null, column: null }, { replace: true })}
      {...looks}
    />
  );
}
