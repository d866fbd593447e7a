import { Button, Checkbox, Group, Modal, Select, Stack, Text, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, http, refresh, type Schemas } from "@/api/client";
import { when } from "@/shared/format";
import { Failure, Loaded } from "@/shared/states";
import type { Draft } from "./document";
import { Fold } from "./Fold";
import { InputsForm } from "./InputsForm";
import { draftOf, following, type Submission } from "./scheduling";
import { TimingInput } from "./TimingInput";

type Props = {
  /** The one to change. */
  schedule?: Schemas["ScheduleReply"];
  /** What a new one runs. With neither, the dialog asks. */
  submission?: Submission;
  onClose: () => void;
};

/** Creates or changes a schedule. Render it only while it is open. */
export function ScheduleDialog({ schedule, submission: given, onClose }: Props) {
  const fixed = given ?? (schedule?.submission as Submission | undefined);
  const [submission, setSubmission] = useState(fixed);
  const draft = useQuery({
    queryKey: ["scheduled", submission],
    queryFn: () => draftOf(submission ?? {}),
    enabled: !!submission,
    gcTime: 0,
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <Modal
      opened
      closeOnClickOutside={false}
      size="lg"
      title={schedule ? "Change the schedule" : "New schedule"}
      onClose={onClose}
    >
      <Stack gap="sm">
        {!fixed && <Choice onChange={setSubmission} />}
        {submission && (
          <Loaded key={JSON.stringify(submission)} query={draft}>
            {(first) => <Details {...{ schedule, submission, first, onClose }} />}
          </Loaded>
        )}
      </Stack>
    </Modal>
  );
}

function Choice({ onChange }: { onChange: (submission: Submission) => void }) {
  const templates = api.useQuery("get", "/api/templates").data?.items ?? [];
  const workflows = api.useQuery("get", "/api/workflows", { params: { query: { limit: 1000 } } }).data?.items ?? [];
  const option = (label: string, submission: Submission) => ({ label, value: JSON.stringify(submission) });
  const published = workflows.filter(({ version }) => version).map(({ id, name }) => option(name, { workflow: id }));
  return (
    <Select
      label="What to run"
      placeholder="Choose a template, or a workflow that has a version"
      searchable
      allowDeselect={false}
      limit={100}
      data={[
        { group: "Templates", items: templates.map(({ name, template }) => option(name, { template })) },
        { group: "Workflows", items: published },
      ]}
      onChange={(value) => value && onChange(JSON.parse(value))}
    />
  );
}

function Details({ schedule, submission, first, onClose }: Props & { submission: Submission; first: Draft }) {
  const { document } = first;
  const [values, setValues] = useState(first.values);
  const [form, setForm] = useState({
    name: schedule?.name ?? document.name.slice(0, 200),
    cron: schedule?.cron ?? "0 6 * * *",
    timezone: schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    overlap: schedule?.overlap ?? "skip",
    missed: schedule?.missed ?? "run_once",
  });
  const set = (part: Partial<typeof form>) => setForm({ ...form, ...part });
  const save = useMutation({
    meta: { showsError: true },
    async mutationFn() {
      const inputs = await following({ document, values }, (schedule && submission.inputs) ?? {});
      const body = { ...form, submission: { ...submission, inputs } };
      if (!schedule) return http.POST("/api/schedules", { body });
      return http.PATCH("/api/schedules/{id}", { params: { path: { id: schedule.id } }, body });
    },
    onSuccess({ data }) {
      if (data?.next_time) notifications.show({ message: `Scheduled. The next run is on ${when(data.next_time)}.` });
      refresh("/api/schedules");
      onClose();
    },
  });
  return (
    <>
      <Group grow>
        <TextInput
          label="Name"
          value={form.name}
          maxLength={200}
          onChange={({ target }) => set({ name: target.value })}
        />
        <Select
          label="Time zone"
          searchable
          allowDeselect={false}
          limit={50}
          data={[...new Set([form.timezone, "UTC", ...Intl.supportedValuesOf("timeZone")])]}
          value={form.timezone}
          onChange={(timezone) => timezone && set({ timezone })}
        />
      </Group>
      <TimingInput value={form.cron} onChange={(cron) => set({ cron })} />
      <InputsForm document={document} values={values} onChange={setValues} />
      <Fold title="Overlapping and missed runs">
        <Checkbox
          label="Skip a time while the last run is unfinished"
          checked={form.overlap === "skip"}
          onChange={({ target }) => set({ overlap: target.checked ? "skip" : "allow" })}
        />
        <Checkbox
          label="Run once for the times that pass while the server is down"
          checked={form.missed === "run_once"}
          onChange={({ target }) => set({ missed: target.checked ? "run_once" : "skip" })}
        />
      </Fold>
      <Text size="sm" c="dimmed">
        Each run reads the newest upload with the chosen dataset's name, or what the connection holds then.
        {typeof submission.workflow === "number" && !submission.version && " It uses the workflow's newest version."}
      </Text>
      {save.error && <Failure error={save.error} />}
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button loading={save.isPending} disabled={!form.name.trim()} onClick={() => save.mutate()}>
          Save
        </Button>
      </Group>
    </>
  );
}
