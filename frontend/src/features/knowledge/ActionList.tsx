import { Anchor, Stack, Table, Text } from "@mantine/core";
import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { NameFilter } from "@/shared/findings/Filter";
import { useFilters } from "@/shared/findings/filters";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { Empty } from "@/shared/states";
import { Outcome } from "./Outcome";

export function ActionList() {
  const query = api.useQuery("get", "/api/actions", { params: { query: { line: useFilters().line, ...usePaging() } } });
  const empty = (
    <Empty icon={Wrench} title="No actions yet">
      An expert records what was done on a finding's page. Newer data then shows whether it worked.
    </Empty>
  );
  return (
    <Stack gap="sm">
      <NameFilter name="line" />
      <PagedTable query={query} heads={["Action", "Finding", "Did it work?"]} empty={empty}>
        {({ text, date, author, finding_id, finding_text, line, checks }) => (
          <>
            <Cell note={`From ${date} · ${author}`}>{text}</Cell>
            <Cell note={`Line: ${line}`}>
              <Anchor component={Link} to={`/findings/${finding_id}`} size="sm">
                {finding_text}
              </Anchor>
            </Cell>
            <Cell note={checks.at(-1)?.text}>
              <Outcome check={checks.at(-1)} />
            </Cell>
          </>
        )}
      </PagedTable>
    </Stack>
  );
}

function Cell({ note, children }: { note?: string; children: ReactNode }) {
  return (
    <Table.Td w="33%" valign="top" style={{ overflowWrap: "anywhere" }}>
      {children}
      <Text size="xs" c="dimmed" mt={2}>
        {note}
      </Text>
    </Table.Td>
  );
}
