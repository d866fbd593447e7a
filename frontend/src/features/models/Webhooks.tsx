import { Button, Group, Table, Text, TextInput, Title } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { api, refresh, type Schemas } from "@/api/client";
import { Confirm } from "@/shared/Confirm";
import { FormDialog } from "@/shared/FormDialog";
import { when } from "@/shared/format";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { LIVE } from "./model";

export function Webhooks() {
  const query = api.useQuery("get", "/api/webhooks", { params: { query: usePaging("webhooks") } }, LIVE);
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Group justify="space-between" mt="md">
        <div>
          <Title order={2}>Webhooks</Title>
          <Text size="sm" c="dimmed">
            Every alarm is also posted to these, such as a chat channel or the MES. Only admins see them.
          </Text>
        </div>
        <Button variant="default" onClick={() => setAdding(true)}>
          Add a webhook
        </Button>
      </Group>
      {query.data?.items.length !== 0 && (
        <PagedTable query={query} heads={["Webhook", "Last attempt", ""]} paging="webhooks">
          {(webhook) => <Cells webhook={webhook} />}
        </PagedTable>
      )}
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function Cells({ webhook: { id, name, last_time, last_error } }: { webhook: Schemas["WebhookReply"] }) {
  const [params, [removing, setRemoving]] = [{ path: { id } }, useState(false)];
  const remove = api.useMutation("delete", "/api/webhooks/{id}", { onSuccess: () => refresh("/api/webhooks") });
  const test = api.useMutation("post", "/api/webhooks/{id}/test", {
    onSuccess: () => notifications.show({ message: "The test message is on its way." }),
  });
  return (
    <>
      <Table.Td fw={600}>{name}</Table.Td>
      <Table.Td>{last_time ? `${when(last_time)}: ${last_error ?? "Delivered."}` : "None yet"}</Table.Td>
      <Table.Td>
        <Group gap="xs" justify="flex-end" wrap="nowrap">
          <Button variant="default" size="xs" onClick={() => test.mutate({ params })}>
            Send a test
          </Button>
          <Button variant="default" size="xs" onClick={() => setRemoving(true)}>
            Remove
          </Button>
        </Group>
        {removing && (
          <Confirm
            title={`Remove ${name}?`}
            verb="Remove"
            onConfirm={() => remove.mutate({ params })}
            onClose={() => setRemoving(false)}
          >
            Alarms that have not reached it yet are dropped.
          </Confirm>
        )}
      </Table.Td>
    </>
  );
}

function AddDialog({ onClose }: { onClose: () => void }) {
  const [[name, setName], [url, setUrl]] = [useState(""), useState("")];
  const add = api.useMutation("post", "/api/webhooks", {
    meta: { showsError: true },
    onSuccess: () => refresh("/api/webhooks").then(onClose),
  });
  const submit = () => add.mutate({ body: { name, url } });
  return (
    <FormDialog title="Add a webhook" verb="Add" sending={add} onSubmit={submit} onClose={onClose}>
      <TextInput label="Name" required maxLength={200} value={name} onChange={({ target }) => setName(target.value)} />
      <TextInput
        label="Address"
        description="It may hold a secret, so it is never shown again."
        placeholder="https://"
        required
        autoComplete="off"
        value={url}
        onChange={({ target }) => setUrl(target.value)}
      />
    </FormDialog>
  );
}
