import { Anchor, Badge, Group, Progress, Stack, Table, Text } from "@mantine/core";
import { Link } from "react-router";
import { formatted, when } from "@/shared/format";
import { gigabytes, type Worker } from "./charts";

type Props = { workers: Worker[]; chosen: Worker };

export function WorkersTable({ workers, chosen }: Props) {
  return (
    <Table aria-label="Workers" layout="fixed">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Worker</Table.Th>
          <Table.Th w={110}>Busy slots</Table.Th>
          <Table.Th w={100}>CPU</Table.Th>
          <Table.Th w={140}>Memory</Table.Th>
          <Table.Th>Now</Table.Th>
          <Table.Th w={100} ta="right">
            Completed
          </Table.Th>
          <Table.Th w={70} ta="right">
            Failed
          </Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {workers.map((worker) => (
          <Row key={worker.id} worker={worker} isChosen={worker === chosen} />
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Row({ worker, isChosen }: { worker: Worker; isChosen: boolean }) {
  const { tasks, slots, cpu_percent: cpu, used_bytes: used, total_bytes: total } = worker;
  const meters = [
    { name: "Busy slots", share: tasks.length / slots, text: `${tasks.length} of ${slots}` },
    { name: "CPU", share: cpu / 100, text: `${Math.round(cpu)}%` },
    { name: "Memory", share: used / total, text: `${gigabytes(used)} of ${gigabytes(total)} GB` },
  ];
  return (
    <Table.Tr bg={isChosen ? "var(--sunken)" : undefined}>
      <Table.Td>
        <Group gap={6}>
          <Anchor component={Link} to={`?worker=${worker.id}`} replace aria-current={isChosen} size="sm" truncate>
            {worker.name}
          </Anchor>
          {worker.tags.map((tag) => (
            <Badge key={tag} color="gray" tt="none">
              {tag}
            </Badge>
          ))}
        </Group>
      </Table.Td>
      {meters.map(({ name, share, text }) => (
        <Table.Td key={name}>
          {worker.left ? "–" : text}
          {!worker.left && <Progress value={100 * share} size="xs" mt={2} aria-label={name} />}
        </Table.Td>
      ))}
      <Table.Td>
        <Now worker={worker} />
      </Table.Td>
      <Table.Td ta="right">{formatted(worker.completed, "count")}</Table.Td>
      <Table.Td ta="right">{formatted(worker.failed, "count")}</Table.Td>
    </Table.Tr>
  );
}

function Now({ worker: { left, problem, tasks } }: { worker: Worker }) {
  const note = left ? `Left ${when(left)}` : problem ? `It ${problem}.` : tasks.length ? undefined : "Idle";
  return (
    <Stack gap={0}>
      {note && (
        <Text size="sm" c={problem && !left ? undefined : "dimmed"}>
          {note}
        </Text>
      )}
      {tasks.map(({ run_id, node, progress }) => (
        <Anchor key={`${run_id} ${node}`} component={Link} to={`/runs/${run_id}`} size="sm" truncate>
          Run {run_id}: {node}
          {progress > 0 && ` (${Math.round(100 * progress)}%)`}
        </Anchor>
      ))}
    </Stack>
  );
}
