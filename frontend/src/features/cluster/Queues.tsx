import { Alert, Anchor, Table, Text } from "@mantine/core";
import { Hourglass } from "lucide-react";
import { Link } from "react-router";
import { counted, formatted } from "@/shared/format";
import type { Cluster } from "./charts";

export function Blocked({ blocked }: Pick<Cluster, "blocked">) {
  return blocked.map(({ waiting_for, nodes, first_run }) => (
    <Alert key={waiting_for} color="orange" icon={<Hourglass size={18} />} role="status">
      <Text size="sm">
        {waiting_for} This holds up {counted(nodes, "step")}, the first in{" "}
        <Anchor component={Link} to={`/runs/${first_run}`} inherit underline="always">
          run {first_run}
        </Anchor>
        .
      </Text>
    </Alert>
  ));
}

export function Queues({ queues }: Pick<Cluster, "queues">) {
  if (!queues.length) {
    return (
      <Text size="sm" c="dimmed">
        No run is waiting or running.
      </Text>
    );
  }
  return (
    <Table aria-label="Queues">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>User</Table.Th>
          <Table.Th ta="right">Runs under way</Table.Th>
          <Table.Th ta="right">Runs queued</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {queues.map(({ owner, running, queued }) => (
          <Table.Tr key={owner}>
            <Table.Td>{owner}</Table.Td>
            <Table.Td ta="right">{formatted(running, "count")}</Table.Td>
            <Table.Td ta="right">{formatted(queued, "count")}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
