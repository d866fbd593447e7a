import { Anchor, Drawer, Group, Progress, Tabs } from "@mantine/core";
import { Link, useParams } from "react-router";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { duration, when } from "@/shared/format";
import { Page } from "@/shared/Page";
import { NodeResult } from "@/shared/runs/NodeResult";
import { RunLog } from "@/shared/runs/RunLog";
import { isActive, progressOf, type Run, secondsOf, useLiveRun } from "@/shared/runs/run";
import { StateBadge } from "@/shared/runs/StateBadge";
import { Failure, Loaded } from "@/shared/states";
import { Parts, Stats } from "@/shared/view/Parts";
import { RunActions } from "./RunActions";
import { Timeline } from "./Timeline";

const PARENT = { label: "Runs", to: "/runs" };

export default function RunPage() {
  const query = useLiveRun(Number(useParams().id));
  if (query.data) return <Shown run={query.data} />;
  return (
    <Page title="Run" parent={PARENT}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function Shown({ run }: { run: Run }) {
  const [params, change] = useAddress();
  const [node, seconds] = [params.get("step"), secondsOf(run)];
  const hasResult = run.state === "succeeded";
  const about = (
    <Group gap="xs" mt={4}>
      <StateBadge state={run.state} />
      {run.data}
      {run.retry_of && (
        <Anchor component={Link} to={`/runs/${run.retry_of}`} size="sm">
          Goes on from run {run.retry_of}
        </Anchor>
      )}
    </Group>
  );
  return (
    <Page title={`${run.name} #${run.id}`} parent={PARENT} about={about} actions={<RunActions run={run} />}>
      {isActive(run) && <Progress value={100 * progressOf(run)} aria-label="Progress of the run" />}
      {run.state === "failed" && <Failure error={run.error} />}
      <Stats
        items={[
          ["Line", run.line],
          ["Started by", run.owner],
          ["Submitted", when(run.created)],
          ["Took", seconds === undefined ? "–" : duration(seconds)],
          ["Engine", run.engine === "spark" ? "Spark" : "One machine"],
          ["Seed", String(run.seed)],
        ]}
      />
      <Tabs
        value={params.get("tab") ?? (hasResult ? "result" : "steps")}
        onChange={(tab) => change({ tab })}
        keepMounted={false}
      >
        <Tabs.List mb="md">
          {hasResult && <Tabs.Tab value="result">Result</Tabs.Tab>}
          <Tabs.Tab value="steps">Steps</Tabs.Tab>
          <Tabs.Tab value="log">Log</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="result">
          <Result id={run.id} />
        </Tabs.Panel>
        <Tabs.Panel value="steps">
          <Timeline run={run} onOpen={(step) => change({ step, tab: "steps" })} />
        </Tabs.Panel>
        <Tabs.Panel value="log">
          <RunLog run={run} />
        </Tabs.Panel>
      </Tabs>
      <Drawer opened={node !== null} onClose={() => change({ step: null })} title={node} position="right" size={900}>
        {node && <NodeResult run={run} node={node} />}
      </Drawer>
    </Page>
  );
}

function Result({ id }: { id: number }) {
  const view = api.useQuery("get", "/api/runs/{id}/view", { params: { path: { id } } }, { staleTime: Infinity });
  return <Loaded query={view}>{({ parts }) => <Parts parts={parts} />}</Loaded>;
}
