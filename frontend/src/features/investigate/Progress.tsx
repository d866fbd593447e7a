import { Progress as Bar, Button, Card, Center, Group, Loader, Stack, Text, Title } from "@mantine/core";
import { useForceUpdate, useInterval } from "@mantine/hooks";
import { api } from "@/api/client";
import { duration } from "@/shared/format";
import { isActive, progressOf, type Run, secondsOf } from "@/shared/runs/run";
import { STATES } from "@/shared/runs/StateBadge";
import { useMayChange } from "@/shared/session/user";
import { stagesOf } from "./stages";

export function Progress({ run }: { run: Run }) {
  return (
    <Card {...(isActive(run) && { w: 640, mx: "auto", mt: "xl" })}>
      {isActive(run) && <Running run={run} />}
      <Stack component="ol" gap="sm" p={0} m={0} aria-label="Stages">
        {stagesOf(run.nodes).map(({ label, state }) => {
          const { icon: Icon, color, label: said } = STATES[state];
          return (
            <Group key={label} component="li" gap="sm" wrap="nowrap">
              <Center w={18} flex="none" c={`var(--mantine-color-${color}-text)`} role="img" aria-label={said}>
                {state === "running" ? <Loader size={15} /> : <Icon size={16} />}
              </Center>
              <Text size="sm" fw={state === "running" ? 600 : undefined} c={color === "gray" ? "dimmed" : undefined}>
                {label}
              </Text>
            </Group>
          );
        })}
      </Stack>
    </Card>
  );
}

function Running({ run }: { run: Run }) {
  useInterval(useForceUpdate(), 1000, { autoInvoke: true });
  const cancel = api.useMutation("post", "/api/runs/{id}/cancel");
  const seconds = secondsOf(run);
  const waitingFor = run.nodes.find((node) => node.waiting_for)?.waiting_for;
  return (
    <Stack gap="xs" mb="lg">
      <Group justify="space-between">
        <Title order={2}>{run.state === "queued" ? "Waiting for its turn" : "Searching for causes"}</Title>
        {useMayChange(run.owner) && (
          <Button
            variant="default"
            size="xs"
            loading={cancel.isPending || cancel.isSuccess}
            onClick={() => cancel.mutate({ params: { path: { id: run.id } } })}
          >
            Cancel
          </Button>
        )}
      </Group>
      <Bar value={100 * progressOf(run)} transitionDuration={400} aria-label="Progress" />
      <Text size="xs" c="dimmed">
        {seconds !== undefined && `${duration(seconds)} so far. `}
        {waitingFor ?? "It goes on if you leave this page."}
      </Text>
    </Stack>
  );
}
