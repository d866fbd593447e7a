import { ActionIcon, Anchor, Badge, Button, Group, Switch, Table, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { CalendarClock, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { Confirm } from "@/shared/Confirm";
import { when, words } from "@/shared/format";
import { Page } from "@/shared/Page";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { useMay, useMayChange } from "@/shared/session/user";
import { Empty } from "@/shared/states";
import { ScheduleDialog } from "@/shared/workflow/ScheduleDialog";
import { cronInWords } from "@/shared/workflow/timing";
import { RunTabs } from "./RunTabs";

const COLOURS = { submitted: "teal", skipped: "gray", refused: "red" };

export default function ScheduleList() {
  const query = api.useQuery("get", "/api/schedules", { params: { query: usePaging() } }, { refetchInterval: 10_000 });
  const [adding, { open, close }] = useDisclosure();
  const add = useMay("analyst") && (
    <Button leftSection={<Plus size={16} />} onClick={open}>
      New schedule
    </Button>
  );
  return (
    <Page title="Runs" about="A schedule repeats an analysis on the newest data." actions={add}>
      <RunTabs>
        <PagedTable
          query={query}
          heads={["Schedule", "When", "Next", "Last time", "On", ""]}
          empty={
            <Empty icon={CalendarClock} title="Nothing is scheduled">
              Have the line investigated every morning, and new findings will wait in the review queue.
            </Empty>
          }
        >
          {(schedule) => <Cells schedule={schedule} />}
        </PagedTable>
      </RunTabs>
      {adding && <ScheduleDialog onClose={close} />}
    </Page>
  );
}

function Cells({ schedule }: { schedule: Schemas["ScheduleReply"] }) {
  const { id, name, paused, last_outcome } = schedule;
  const mayChange = useMayChange(schedule.owner);
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const [params, close] = [{ path: { id } }, () => setDialog(undefined)];
  const options = { onSuccess: () => refresh("/api/schedules") };
  const change = api.useMutation("patch", "/api/schedules/{id}", options);
  const remove = api.useMutation("delete", "/api/schedules/{id}", options);
  return (
    <>
      <Table.Td>
        <Anchor component={Link} to={`/runs?schedule=${id}`} size="sm" fw={600}>
          {name}
        </Anchor>
        <Text size="xs" c="dimmed">
          {schedule.owner}
        </Text>
      </Table.Td>
      <Table.Td>
        {cronInWords(schedule.cron)}
        <Text size="xs" c="dimmed">
          {schedule.timezone}
        </Text>
      </Table.Td>
      <Table.Td>{paused ? "Paused" : when(schedule.next_time)}</Table.Td>
      <Table.Td maw={300}>
        {when(schedule.last_time)} {last_outcome && <Badge color={COLOURS[last_outcome]}>{words(last_outcome)}</Badge>}
        <Text size="xs" c="dimmed">
          {schedule.last_message}
        </Text>
      </Table.Td>
      <Table.Td>
        <Switch
          aria-label={`${name} is on`}
          checked={!paused}
          disabled={!mayChange}
          onChange={() => change.mutate({ params, body: { paused: !paused } })}
        />
      </Table.Td>
      <Table.Td>
        {mayChange && (
          <Group gap={4} justify="flex-end" wrap="nowrap">
            <ActionIcon variant="subtle" color="gray" aria-label={`Change ${name}`} onClick={() => setDialog("edit")}>
              <Pencil size={16} />
            </ActionIcon>
            <ActionIcon variant="subtle" color="gray" aria-label={`Delete ${name}`} onClick={() => setDialog("delete")}>
              <Trash2 size={16} />
            </ActionIcon>
          </Group>
        )}
        {dialog === "edit" && <ScheduleDialog schedule={schedule} onClose={close} />}
        {dialog === "delete" && (
          <Confirm title={`Delete ${name}?`} verb="Delete" onConfirm={() => remove.mutate({ params })} onClose={close}>
            Its runs stay, and unfinished ones go on.
          </Confirm>
        )}
      </Table.Td>
    </>
  );
}
