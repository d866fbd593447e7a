import { Anchor, Button, Checkbox, Group, Select, Stack, Table, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { History } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAddress } from "@/shared/address";
import { NameFilter } from "@/shared/findings/Filter";
import { duration, when } from "@/shared/format";
import { Page } from "@/shared/Page";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { isActive, type Run, secondsOf } from "@/shared/runs/run";
import { STATES, StateBadge } from "@/shared/runs/StateBadge";
import { useUser } from "@/shared/session/user";
import { Empty } from "@/shared/states";
import { RunTabs } from "./RunTabs";

const RUN_STATES: Run["state"][] = ["queued", "running", "succeeded", "failed", "cancelled"];

export default function RunList() {
  const [params, change] = useAddress();
  const { name } = useUser();
  const filters = {
    state: RUN_STATES.find((state) => state === params.get("state")),
    line: params.get("line") ?? undefined,
    owner: params.get("owner") ?? undefined,
    workflow: Number(params.get("workflow")) || undefined,
    schedule: Number(params.get("schedule")) || undefined,
  };
  const query = api.useQuery(
    "get",
    "/api/runs",
    { params: { query: { ...filters, ...usePaging() } } },
    {
      placeholderData: keepPreviousData,
      staleTime: 0,
      refetchInterval: ({ state }) => (state.data?.items.some(isActive) ? 1500 : 10_000),
    },
  );
  const isFiltered = Object.values(filters).some(Boolean);
  const empty = (
    <Empty icon={History} title={isFiltered ? "No run matches" : "Nothing has been run yet"}>
      A run starts when someone investigates a file or runs a workflow.
    </Empty>
  );
  return (
    <Page title="Runs" about="Every analysis that was started, by hand, by a program or on a schedule.">
      <RunTabs>
        <Stack>
          <Group>
            <Select
              aria-label="State"
              placeholder="Any state"
              w={160}
              data={RUN_STATES.map((value) => ({ value, label: STATES[value].label }))}
              value={filters.state ?? null}
              onChange={(state) => change({ state, offset: null })}
            />
            <NameFilter name="line" />
            <Checkbox
              label="Only mine"
              checked={filters.owner === name}
              onChange={({ target }) => change({ owner: target.checked ? name : null, offset: null })}
            />
            {(filters.schedule || filters.workflow) && (
              <Text size="sm" c="dimmed">
                Only the runs of one {filters.schedule ? "schedule" : "workflow"}.
              </Text>
            )}
            {isFiltered && (
              <Button variant="subtle" size="compact-sm" component={Link} to="/runs">
                Show all
              </Button>
            )}
          </Group>
          <PagedTable query={query} heads={["Run", "State", "Line", "Started by", "Submitted", "Took"]} empty={empty}>
            {(run) => <Cells run={run} />}
          </PagedTable>
        </Stack>
      </RunTabs>
    </Page>
  );
}

function Cells({ run }: { run: Schemas["RunSummary"] }) {
  const seconds = secondsOf(run);
  return (
    <>
      <Table.Td maw={360}>
        <Anchor component={Link} to={`/runs/${run.id}`} size="sm" fw={600}>
          {run.name} #{run.id}
        </Anchor>
        <Text size="xs" c="dimmed" truncate>
          {run.data}
        </Text>
      </Table.Td>
      <Table.Td>
        <StateBadge state={run.state} />
      </Table.Td>
      <Table.Td>{run.line}</Table.Td>
      <Table.Td>{run.schedule_id ? `A schedule of ${run.owner}` : run.owner}</Table.Td>
      <Table.Td>{when(run.created)}</Table.Td>
      <Table.Td>{seconds === undefined ? "–" : duration(seconds)}</Table.Td>
    </>
  );
}
