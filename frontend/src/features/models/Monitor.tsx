import { Anchor, Button, Card, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { DatasetPicker } from "@/shared/data/DatasetPicker";
import { FormDialog } from "@/shared/FormDialog";
import { when } from "@/shared/format";
import { useMay } from "@/shared/session/user";
import { Failure } from "@/shared/states";
import { ScheduleDialog } from "@/shared/workflow/ScheduleDialog";
import type { Submission } from "@/shared/workflow/scheduling";
import { cronInWords } from "@/shared/workflow/timing";
import { Alarms, Checks } from "./Checks";
import { LIVE, useModel, useModelPath } from "./model";

const monitoring = (model: number, dataset?: number) =>
  ({ template: "monitor", inputs: { model: { model }, dataset } }) as unknown as Submission;

export function Monitor() {
  const [{ id }, model] = [useModelPath(), useModel().data];
  const [dialog, setDialog] = useState<"schedule" | "now">();
  const close = () => setDialog(undefined);
  const schedules = api.useQuery("get", "/api/schedules", { params: { query: { model: id } } }, LIVE).data?.items;
  return (
    <Stack>
      <Card>
        <Group wrap="nowrap" align="flex-start">
          <Stack gap={4} flex={1}>
            {schedules?.map((schedule) => (
              <Timing key={schedule.id} schedule={schedule} />
            ))}
            {schedules?.length === 0 && (
              <Text size="sm" fw={600}>
                No monitor is scheduled.
              </Text>
            )}
            <Text size="sm" c="dimmed">
              {model?.serving
                ? "A monitor scores the newest data, raises alarms for review, and tells when the model needs retraining."
                : "A monitor needs a version in service."}
            </Text>
          </Stack>
          {useMay("analyst") && model?.serving && (
            <Group gap="xs">
              <Button variant="default" onClick={() => setDialog("now")}>
                Check now
              </Button>
              <Button onClick={() => setDialog("schedule")}>Schedule a monitor</Button>
            </Group>
          )}
        </Group>
      </Card>
      <Alarms />
      <Checks />
      {dialog === "schedule" && <ScheduleDialog submission={monitoring(id)} onClose={close} />}
      {dialog === "now" && <CheckNow model={id} line={model?.line} onClose={close} />}
    </Stack>
  );
}

function Timing({ schedule }: { schedule: Schemas["ScheduleReply"] }) {
  return (
    <Text size="sm" component="div">
      <Anchor component={Link} to="/schedules" inherit fw={600} underline="always">
        {schedule.name}
      </Anchor>
      : {cronInWords(schedule.cron)}. {schedule.paused ? "It is paused." : `Next on ${when(schedule.next_time)}.`}{" "}
      {schedule.last_outcome === "refused" && `It could not run: ${schedule.last_message}`}
      {schedule.last_outcome === "submitted" && <LastRun schedule={schedule.id} />}
    </Text>
  );
}

/** A monitor that fails raises no alarm, which must not pass for calm. */
function LastRun({ schedule }: { schedule: number }) {
  const last = api.useQuery("get", "/api/runs", { params: { query: { schedule, limit: 1 } } }, LIVE).data?.items[0];
  return last?.error && <Failure error={`Its last run failed. ${last.error}`} />;
}

function CheckNow({ model, line, onClose }: { model: number; line?: string; onClose: () => void }) {
  const [dataset, setDataset] = useState<number | null>(null);
  const navigate = useNavigate();
  const start = api.useMutation("post", "/api/runs", {
    meta: { showsError: true },
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });
  return (
    <FormDialog
      title="Check new production"
      verb="Check"
      sending={start}
      disabled={!dataset}
      onSubmit={() => start.mutate({ body: monitoring(model, dataset ?? undefined) })}
      onClose={onClose}
    >
      <DatasetPicker
        label="New units"
        description="With their grades, if they have any yet."
        line={line}
        value={dataset}
        onChange={setDataset}
      />
    </FormDialog>
  );
}
