import { Select, type SelectProps } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { words } from "@/shared/format";
import { type Filters, FROM_THE_TOP, useFilters } from "./filters";

type Props = Omit<SelectProps, "data"> & { name: keyof Filters; options: { value: string; label: string }[] };

/** Sets one filter in the address. */
export function Filter({ name, options, ...props }: Props) {
  const [address, change] = useAddress();
  const value = address.get(name);
  const isListed = !value || options.some((option) => option.value === value);
  return (
    <Select
      aria-label={words(name)}
      placeholder={`Any ${name}`}
      w={150}
      clearable
      clearButtonProps={{ "aria-label": `Clear the ${name}` }}
      comboboxProps={{ width: 280, position: "bottom-start" }}
      nothingFoundMessage="None"
      data={isListed ? options : [{ value, label: value }, ...options]}
      value={value}
      onChange={(chosen) => change({ [name]: chosen, ...FROM_THE_TOP })}
      {...props}
    />
  );
}

/** Offers the names that have findings, searched on the server. */
export function NameFilter({ name }: { name: "line" | "equipment" | "parameter" }) {
  const [typed, setTyped] = useState("");
  const [opened, setOpened] = useState(false);
  const [search] = useDebouncedValue(typed === useFilters()[name] ? "" : typed.slice(0, 200), 150);
  const params = { query: { of: name, search: search || undefined } };
  const options = { enabled: opened, placeholderData: keepPreviousData };
  const { data = [] } = api.useQuery("get", "/api/findings/names", { params }, options);
  return (
    <Filter
      name={name}
      options={data.map((value) => ({ value, label: value }))}
      searchable
      onSearchChange={setTyped}
      onDropdownOpen={() => setOpened(true)}
    />
  );
}

export function RunFilter() {
  const { data } = api.useQuery("get", "/api/runs", { params: { query: { line: useFilters().line, limit: 50 } } });
  const options = (data?.items ?? []).map(({ id, data }) => ({ value: String(id), label: `Run ${id}: ${data}` }));
  return <Filter name="run" options={options} searchable />;
}
