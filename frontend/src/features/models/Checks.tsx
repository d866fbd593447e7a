import { Anchor, Badge, Table, Text, Title } from "@mantine/core";
import { Activity } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { StatusBadge } from "@/shared/findings/Badges";
import { formatted, when } from "@/shared/format";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { Empty } from "@/shared/states";
import { Parts } from "@/shared/view/Parts";
import { LIVE, useModelPath } from "./model";

const outOf = (part: number, whole: number) => `${formatted(part, "count")} of ${formatted(whole, "count")}`;

export function Alarms() {
  const params = { path: useModelPath(), query: usePaging("alarms") };
  const query = api.useQuery("get", "/api/models/{id}/alarms", { params }, LIVE);
  if (query.data?.items.length === 0 && !params.query.offset) return null;
  return (
    <>
      <Title order={2}>Alarms</Title>
      <PagedTable query={query} heads={["Alarm", "Last raised", "Review"]} paging="alarms">
        {({ finding_id, text, raised, status }) => (
          <>
            <Table.Td>
              <Anchor component={Link} to={`/findings/${finding_id}`} size="sm" fw={600}>
                {text}
              </Anchor>
            </Table.Td>
            <Table.Td>{when(raised)}</Table.Td>
            <Table.Td>
              <StatusBadge status={status} />
            </Table.Td>
          </>
        )}
      </PagedTable>
    </>
  );
}

export function Checks() {
  const path = useModelPath();
  const query = api.useQuery("get", "/api/models/{id}/checks", { params: { path, query: usePaging() } }, LIVE);
  const charts = api.useQuery("get", "/api/models/{id}/checks/view", { params: { path } }, LIVE).data;
  return (
    <>
      <Title order={2}>Checks</Title>
      {charts && <Parts parts={charts.parts} />}
      <PagedTable
        query={query}
        heads={["Checked", "Version", "Units flagged", "Drift from training", "Bad units caught", "Good units flagged"]}
        empty={
          <Empty icon={Activity} title="Nothing has been checked">
            Each check compares the latest lots with the training data and, where they have grades, with the validation.
          </Empty>
        }
      >
        {({ health, ...check }) => (
          <>
            <Table.Td>
              <Anchor component={Link} to={`/runs/${check.run_id}`} size="sm">
                {when(check.created)}
              </Anchor>
              <Text size="xs" c="dimmed">
                {check.source}
              </Text>
            </Table.Td>
            <Table.Td>{check.version}</Table.Td>
            <Table.Td>
              {outOf(health.flagged, health.units)}
              <Text size="xs" c="dimmed">
                {formatted(check.new, "count")} new
              </Text>
            </Table.Td>
            <Table.Td maw={300}>{driftInWords(health.drift)}</Table.Td>
            <RateCell rate={health.caught} worse="Fallen" />
            <RateCell rate={health.false_alarms} worse="Risen" />
          </>
        )}
      </PagedTable>
    </>
  );
}

function driftInWords(drift: Schemas["ModelHealth"]["drift"]): string {
  if (!drift) return "Too few lots to tell";
  const named = drift.slice(0, 2).map(({ parameter, change }) => `${parameter} ${change}`);
  return [...named, ...(drift.length > 2 ? [`${drift.length - 2} more`] : [])].join("; ") || "None";
}

function RateCell({ rate, worse }: { rate: Schemas["Rate"] | null; worse: string }) {
  return (
    <Table.Td>
      {rate ? outOf(rate.flagged, rate.units) : "No grades"} {rate?.worse && <Badge color="orange">{worse}</Badge>}
    </Table.Td>
  );
}
