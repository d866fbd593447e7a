import { Select } from "@mantine/core";
import { api } from "@/api/client";
import type { Looks } from "./looks";
import { isRecord } from "./values";

type Props = Looks & { value: unknown; onChange: (value: unknown) => void };

/** A model. Each run takes the version that is in service then. */
export function ModelInput({ value, onChange, ...looks }: Props) {
  const models = api.useQuery("get", "/api/models", { params: { query: { limit: 1000 } } }).data?.items ?? [];
  return (
    <Select
      {...looks}
      searchable
      placeholder="Choose a model"
      nothingFoundMessage="There is no such model. Train one under Models."
      data={models.map(({ id, line, purpose, serving }) => ({
        value: String(id),
        label: `${purpose} (line ${line})`,
        disabled: !serving,
      }))}
      value={isRecord(value) ? String(value.model) : null}
      onChange={(id) => onChange(id ? { model: Number(id) } : undefined)}
    />
  );
}
