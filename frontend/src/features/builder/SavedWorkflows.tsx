import { Anchor, Button, Card, Group, Stack, Table, Text, Title } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { Trash2, Workflow } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { useAddress } from "@/shared/address";
import { Confirm } from "@/shared/Confirm";
import { SearchField } from "@/shared/data/inputs";
import { when } from "@/shared/format";
import { Pager, usePaging } from "@/shared/Pager";
import { useMayChange } from "@/shared/session/user";
import { Empty, Loaded } from "@/shared/states";
import { Tool } from "./Tool";

type Props = { onRun?: (id: number) => void };

export function SavedWorkflows({ onRun }: Props) {
  const [address] = useAddress();
  const search = address.get("search") || undefined;
  const params = { query: { search, ...usePaging() } };
  const list = api.useQuery("get", "/api/workflows", { params }, { placeholderData: keepPreviousData, staleTime: 0 });
  return (
    <Card>
      <Stack gap="sm">
        <Group justify="space-between">
          <Title order={2}>Saved</Title>
          <SearchField label="Search the workflows" size="xs" w={220} />
        </Group>
        <Loaded query={list}>
          {({ items, next_offset }) => (
            <>
              {items.length ? (
                <Table aria-label="Saved workflows" layout="fixed" horizontalSpacing={0}>
                  <Table.Tbody>
                    {items.map((workflow) => (
                      <Row key={workflow.id} {...{ workflow, onRun }} />
                    ))}
                  </Table.Tbody>
                </Table>
              ) : (
                <Empty icon={Workflow} title={search ? "No workflow has that name" : "No workflow is saved yet"}>
                  {!search && onRun && "Open a template and change it, or start from an empty canvas."}
                </Empty>
              )}
              <Pager next={next_offset} />
            </>
          )}
        </Loaded>
      </Stack>
    </Card>
  );
}

function Row({
  workflow: { id, name, owner, version, updated },
  onRun,
}: Props & { workflow: Schemas["WorkflowSummary"] }) {
  const [asking, setAsking] = useState(false);
  const mayDelete = useMayChange(owner);
  const remove = api.useMutation("delete", "/api/workflows/{id}", { onSuccess: () => refresh("/api/workflows") });
  return (
    <Table.Tr>
      <Table.Td>
        <Anchor component={Link} to={`/workflows/${id}`} size="sm" fw={600}>
          {name}
        </Anchor>
        <Text size="xs" c="dimmed">
          {owner} · {when(updated)} · {version ? `version ${version}` : "draft"}
        </Text>
      </Table.Td>
      <Table.Td w={104}>
        <Group gap={6} justify="flex-end" wrap="nowrap">
          {mayDelete && <Tool label={`Delete ${name}`} icon={Trash2} onClick={() => setAsking(true)} />}
          {onRun && (
            <Button variant="default" size="xs" aria-label={`Run ${name}`} onClick={() => onRun(id)}>
              Run
            </Button>
          )}
        </Group>
        {asking && (
          <Confirm
            title="Delete the workflow?"
            verb="Delete"
            onConfirm={() => remove.mutate({ params: { path: { id } } })}
            onClose={() => setAsking(false)}
          >
            “{name}” and its versions are deleted, and its schedules can no longer run. Its runs stay.
          </Confirm>
        )}
      </Table.Td>
    </Table.Tr>
  );
}
