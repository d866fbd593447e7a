import { Anchor, Select, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { DatasetPicker } from "@/shared/data/DatasetPicker";
import type { Looks } from "./looks";
import { isRecord } from "./values";

type Props = Looks & { writes: boolean; value: unknown; onChange: (value: unknown) => void };

const isUsable = (writes: boolean) => (connection: Schemas["ConnectionReply"]) => connection.writable || !writes;

/** A dataset or a connection to read, or a connection to write to. */
export function ResourceInput({ writes, value, onChange, ...looks }: Props) {
  const listed = api.useQuery("get", "/api/connections", { params: { query: { limit: 1000 } } });
  const connections = listed.data?.items.filter(isUsable(writes)) ?? [];
  const [wantsConnection, setWantsConnection] = useState(false);
  const reference = isRecord(value) ? { connection: String(value.connection), path: String(value.path ?? "") } : null;
  const isConnection = writes || reference !== null || (wantsConnection && value === undefined);
  const kind = connections.find(({ name }) => name === reference?.connection)?.kind;
  return (
    <Stack gap={6}>
      {isConnection ? (
        <Select
          {...looks}
          clearable
          clearButtonProps={{ "aria-label": "Clear" }}
          placeholder="Choose a connection"
          nothingFoundMessage="There is no connection to write to. An admin can add one."
          data={[...new Set([...connections.map(({ name }) => name), ...(reference ? [reference.connection] : [])])]}
          value={reference?.connection ?? null}
          onChange={(connection) => onChange(connection ? { connection } : undefined)}
        />
      ) : (
        <DatasetPicker
          {...looks}
          clearable={!looks.withAsterisk}
          placeholder="Choose a dataset"
          value={typeof value === "number" ? value : null}
          onChange={(id) => onChange(id ?? undefined)}
        />
      )}
      {reference && kind && kind !== "database" && (
        <TextInput
          aria-label={`${looks.label}: path`}
          placeholder={writes ? "A file in it, such as effects.xlsx" : "A file or pattern in it, such as *.csv"}
          disabled={looks.disabled}
          value={reference.path}
          onChange={({ target }) => onChange({ ...reference, path: target.value })}
        />
      )}
      {!writes && !looks.disabled && (connections.length > 0 || isConnection) && (
        <Anchor
          component="button"
          type="button"
          size="xs"
          ta="left"
          onClick={() => {
            setWantsConnection(!isConnection);
            onChange(undefined);
          }}
        >
          {isConnection ? "Use a dataset instead" : "Use a connection instead"}
        </Anchor>
      )}
    </Stack>
  );
}
