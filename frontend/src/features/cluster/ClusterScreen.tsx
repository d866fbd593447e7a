import { Card, Code, SimpleGrid, Text, Title } from "@mantine/core";
import { ServerOff } from "lucide-react";
import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import { api } from "@/api/client";
import { counted, formatted, when } from "@/shared/format";
import { Page } from "@/shared/Page";
import { Empty, Loaded } from "@/shared/states";
import { Chart } from "@/shared/view/Chart";
import { Stats } from "@/shared/view/Parts";
import type { ChartPart } from "@/shared/view/types";
import { type Cluster, completedChart, gigabytes, queueChart, type Worker, workerCharts } from "./charts";
import { Blocked, Queues } from "./Queues";
import { WorkersTable } from "./WorkersTable";

export default function ClusterScreen() {
  const query = api.useQuery("get", "/api/cluster", {}, { refetchInterval: 2500, staleTime: 0 });
  const kind = query.data?.is_cluster ? "Steps run on workers." : "Steps run on the server's own machine.";
  return (
    <Page title="Cluster" about={query.data && `${kind} Counts are since ${when(query.data.since)}.`}>
      <Loaded query={query}>{(cluster) => <Monitor cluster={cluster} />}</Loaded>
    </Page>
  );
}

function Monitor({ cluster }: { cluster: Cluster }) {
  const [address] = useSearchParams();
  const { workers, queues, blocked } = cluster;
  const chosen = workers.find((worker) => worker.id === address.get("worker")) ?? workers[0];
  return (
    <>
      <Stats items={headlines(cluster)} />
      <Blocked blocked={blocked} />
      <Card withBorder p="xs">
        {chosen ? (
          <WorkersTable workers={workers} chosen={chosen} />
        ) : (
          <Empty icon={ServerOff} title="No worker has joined">
            Runs wait until <Code>yieldminer worker</Code> is started on a machine that reaches the server's Redis and
            artifact store.
          </Empty>
        )}
      </Card>
      {chosen && (
        <Panel title={chosen.name} about={described(chosen)}>
          <Charts charts={workerCharts(chosen)} />
        </Panel>
      )}
      <Panel title="Queues" about="When a slot is free, the user with the fewest running steps goes next.">
        <Charts charts={[queueChart(cluster), completedChart(cluster)]} />
        <Queues queues={queues} />
      </Panel>
    </>
  );
}

function headlines({ workers, queues }: Cluster): string[][] {
  const sum = (values: number[]) =>
    formatted(
      values.reduce((total, value) => total + value, 0),
      "count",
    );
  const present = workers.filter((worker) => !worker.left);
  return [
    ["Workers", formatted(present.length, "count")],
    ["Busy slots", `${sum(present.map((w) => w.tasks.length))} of ${sum(present.map((w) => w.slots))}`],
    ["Runs under way", sum(queues.map((queue) => queue.running))],
    ["Runs queued", sum(queues.map((queue) => queue.queued))],
  ];
}

function described({ slots, memory_bytes, connections }: Worker): string {
  const reaches = connections.length ? ` Its connections: ${connections.join(", ")}.` : "";
  const has = `It runs up to ${counted(slots, "step")} at a time, with ${gigabytes(memory_bytes)} GB for them.`;
  return `${has}${reaches} The charts show the last half hour; CPU and memory are its whole machine's.`;
}

function Panel({ title, about, children }: { title: string; about: string; children: ReactNode }) {
  return (
    <Card withBorder>
      <Title order={2}>{title}</Title>
      <Text size="sm" c="dimmed" mb="sm">
        {about}
      </Text>
      {children}
    </Card>
  );
}

function Charts({ charts }: { charts: ChartPart[] }) {
  return (
    <SimpleGrid cols={2} mb="sm">
      {charts.map((chart) => (
        <Chart key={chart.title} chart={chart} />
      ))}
    </SimpleGrid>
  );
}
