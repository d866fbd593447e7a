import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { Failure } from "@/shared/states";
import type { Draft } from "@/shared/workflow/document";
import { InputsForm } from "@/shared/workflow/InputsForm";
import { ScheduleDialog } from "@/shared/workflow/ScheduleDialog";
import type { Values } from "@/shared/workflow/values";
import { RestCall } from "./RestCall";

type Props = {
  draft: Draft;
  /** Without its inputs. */
  submission: Schemas["Submission"];
  /** By default the run is submitted, and its page opens. */
  onRun?: (values: Values) => void;
  onClose: () => void;
};

export function RunDialog({ draft: { document, values: first }, submission: bare, onRun, onClose }: Props) {
  const [values, setValues] = useState(first);
  const [instead, setInstead] = useState<"call" | "schedule">();
  const navigate = useNavigate();
  const submission = { ...bare, inputs: values };
  const submit = api.useMutation("post", "/api/runs", {
    meta: { showsError: true },
    onSuccess({ id }) {
      refresh("/api/runs");
      navigate(`/runs/${id}`);
    },
  });
  if (instead === "call") return <RestCall submission={submission} onClose={() => setInstead(undefined)} />;
  if (instead === "schedule") return <ScheduleDialog submission={submission} onClose={onClose} />;
  return (
    <Modal opened closeOnClickOutside={false} size="lg" title={`Run “${document.name}”`} onClose={onClose}>
      <Stack gap="sm">
        {document.description && (
          <Text size="sm" c="dimmed">
            {document.description}
          </Text>
        )}
        <InputsForm document={document} values={values} onChange={setValues} />
        {submit.error && <Failure error={submit.error} />}
        <Group justify="flex-end" gap="xs" mt="xs">
          <Button variant="default" onClick={() => setInstead("call")}>
            Copy as REST call
          </Button>
          {bare.template && (
            <Button variant="default" onClick={() => setInstead("schedule")}>
              Schedule
            </Button>
          )}
          <Button
            loading={submit.isPending}
            onClick={() => (onRun ? onRun(values) : submit.mutate({ body: submission }))}
          >
            Run
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
