import { Group, Stack, TextInput, UnstyledButton } from "@mantine/core";
import { ChartColumn } from "lucide-react";
import { useAddress } from "@/shared/address";
import { DataGrid } from "@/shared/data/DataGrid";
import { SearchField } from "@/shared/data/inputs";
import type { Dataset } from "@/shared/data/upload";
import { ColumnDrawer } from "./ColumnDrawer";

export function Rows({ dataset }: { dataset: Dataset }) {
  const [address, change] = useAddress();
  const search = address.get("search") ?? "";
  // The address counts from 1, as the grid's row numbers do.
  const at = (name: string) => Math.max(0, (Number.parseInt(address.get(name) ?? "", 10) || 1) - 1);
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <SearchField label="Find a column" />
        <TextInput
          aria-label="Go to row"
          placeholder="Go to row"
          inputMode="numeric"
          w={130}
          onKeyDown={({ key, currentTarget }) => {
            if (key !== "Enter") return;
            change({ row: currentTarget.value.replace(/\D/g, "") });
            currentTarget.value = "";
          }}
        />
      </Group>
      <DataGrid
        dataset={dataset.id}
        name="Rows"
        height="calc(100vh - 245px)"
        search={search}
        place={{ row: at("row"), column: at("column") }}
        onMove={({ row, column }) =>
          change({ row: row ? row + 1 : null, column: column ? column + 1 : null }, { replace: true })
        }
        under={({ name, type, unit }) => (
          <UnstyledButton
            fz="inherit"
            aria-label={`${unit ?? type}: chart ${name}`}
            onClick={() => change({ chart: name })}
          >
            {unit ?? type} <ChartColumn size={12} style={{ verticalAlign: -1 }} />
          </UnstyledButton>
        )}
      />
      <ColumnDrawer dataset={dataset.id} />
    </Stack>
  );
}
