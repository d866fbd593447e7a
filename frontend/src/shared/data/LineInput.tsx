import { Autocomplete, type AutocompleteProps } from "@mantine/core";
import { api } from "@/api/client";

/** A production line: one that has data already, or a new one. */
export function LineInput(props: AutocompleteProps) {
  const { data } = api.useQuery("get", "/api/datasets/lines");
  return (
    <Autocomplete label="Production line" placeholder="default" maxLength={200} limit={30} data={data} {...props} />
  );
}
