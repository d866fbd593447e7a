import { Button, Group, Stack, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { PagedTable } from "@/shared/PagedTable";

type Props<T> = {
  about: string;
  add: string;
  onAdd: () => void;
  query: UseQueryResult<{ items: T[]; next_offset: number | null }, unknown>;
  heads: string[];
  empty?: ReactNode;
  children: (item: T) => ReactNode;
};

/** A list that an admin adds to. */
export function Listing<T extends { id: number }>({ about, add, onAdd, ...table }: Props<T>) {
  return (
    <Stack>
      <Group justify="space-between" wrap="nowrap" gap="xl">
        <Text size="sm" c="dimmed">
          {about}
        </Text>
        <Button leftSection={<Plus size={16} />} onClick={onAdd} flex="none">
          {add}
        </Button>
      </Group>
      <PagedTable {...table} />
    </Stack>
  );
}
