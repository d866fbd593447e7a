import { Card, Stack, Table } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Pager } from "./Pager";
import { Loaded } from "./states";

type Props<T> = {
  query: UseQueryResult<{ items: T[]; next_offset: number | null }, unknown>;
  /** An empty one heads a column of buttons. */
  heads: string[];
  empty?: ReactNode;
  /** The name of its offset in the address, if a screen has several lists. */
  paging?: string;
  /** A row's cells. */
  children: (item: T) => ReactNode;
};

/** A page of a list, with its loading, error and empty states. */
export function PagedTable<T extends { id: number }>({ query, heads, empty, paging, children }: Props<T>) {
  return (
    <Loaded query={query}>
      {({ items, next_offset }) => (
        <Stack gap="sm">
          <Card padding={0}>
            {items.length ? (
              <Table horizontalSpacing="md" verticalSpacing="xs">
                <Table.Thead>
                  <Table.Tr>
                    {heads.map((head) => (head ? <Table.Th key={head}>{head}</Table.Th> : <Table.Td key={head} />))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {items.map((item) => (
                    <Table.Tr key={item.id}>{children(item)}</Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
            ) : (
              empty
            )}
          </Card>
          <Pager next={next_offset} name={paging} />
        </Stack>
      )}
    </Loaded>
  );
}
