import { type ComboboxItem, Group, MultiSelect, Select, type SelectProps, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState } from "react";
import { formatted } from "@/shared/format";
import type { ColumnSource } from "./columns";

const SHOWN = 50;
// No column has an empty name.
const MORE = "";

type Looks = "id" | "label" | "aria-label" | "description" | "placeholder" | "error" | "required" | "disabled";
type Props<T> = Pick<SelectProps, Looks | "size" | "w" | "flex"> & {
  source: ColumnSource;
  value: T;
  onChange: (value: T) => void;
};

/** One column. The search runs at the source, so the table's width does not matter. */
export function ColumnPicker({ source, ...props }: Props<string | null> & { clearable?: boolean }) {
  const options = useOptions(source, props.value ? [props.value] : [], props.value);
  return <Select clearable allowDeselect={false} placeholder="Choose a column" {...options} {...props} />;
}

/** Several columns. */
export function ColumnsPicker({ source, ...props }: Props<string[]> & { maxValues?: number }) {
  const options = useOptions(source, props.value);
  const placeholder = props.value.length ? undefined : "Choose columns";
  return (
    <MultiSelect
      clearable
      styles={{ inputField: { minWidth: 40, width: 0 } }}
      placeholder={placeholder}
      {...options}
      {...props}
    />
  );
}

/** `resting` is the text that the field shows before anything is typed. */
function useOptions(source: ColumnSource, chosen: string[], resting?: string | null) {
  const [typed, setTyped] = useState("");
  const [opened, setOpened] = useState(false);
  const [search] = useDebouncedValue(typed === resting ? "" : typed.trim().slice(0, 200), 120);
  const { data, error } = useQuery({
    queryKey: [...source.key, search],
    queryFn: () => source.find(search, SHOWN),
    placeholderData: keepPreviousData,
    enabled: opened,
  });
  const found = new Map(data?.items.map((column) => [column.name, column]));
  const options: ComboboxItem[] = [...found.keys()].map((name) => ({ value: name, label: name }));
  if (data && data.total > found.size) {
    const label = `${formatted(data.total - found.size, "count")} more: type a part of the name`;
    options.push({ value: MORE, label, disabled: true });
  }
  return {
    searchable: true,
    selectFirstOptionOnChange: true,
    data: [...new Set([...chosen, ...found.keys()])],
    filter: () => options,
    onSearchChange: setTyped,
    onDropdownOpen: () => setOpened(true),
    nothingFoundMessage: error?.message ?? (data ? "No column has that name." : "Reading the columns…"),
    clearButtonProps: { "aria-label": "Clear" },
    renderOption: ({ option, checked }: { option: ComboboxItem; checked?: boolean }) => (
      <Group gap={6} wrap="nowrap" miw={0} flex={1}>
        {checked && <Check size={14} />}
        <Text inherit flex={1} miw={0}>
          {option.label}
        </Text>
        <Text size="xs" c="dimmed">
          {found.get(option.value)?.unit ?? found.get(option.value)?.type}
        </Text>
      </Group>
    ),
  };
}
