import { Button, Group, Modal, Stack, Table, Text } from "@mantine/core";
import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { api, http } from "@/api/client";
import { when } from "@/shared/format";
import { Loaded } from "@/shared/states";
import { useEditing } from "./editing";
import { placed } from "./placing";
import { draftOf } from "./saver";

type Props = { workflow: number | undefined; publish: UseMutationResult<void, Error, void>; onClose: () => void };

export function Versions({ workflow, publish, onClose }: Props) {
  const { draft, catalogue, mayEdit, change } = useEditing();
  const id = workflow ?? 0;
  const params = { path: { id }, query: { limit: 1000 } };
  const versions = api.useQuery("get", "/api/workflows/{id}/versions", { params }, { enabled: !!workflow });
  const restore = useMutation({
    mutationFn: (number: number) =>
      http.GET("/api/workflows/{id}/versions/{number}", { params: { path: { id, number } } }),
    onSuccess({ data }) {
      change({
        kind: "replace",
        draft: placed(draftOf({ draft: data?.document ?? {}, inputs: draft.values }), catalogue),
      });
      onClose();
    },
  });
  const rows = (items: NonNullable<typeof versions.data>["items"]) =>
    items.map(({ number, author, created }) => (
      <Table.Tr key={number}>
        <Table.Th scope="row">Version {number}</Table.Th>
        <Table.Td>{author}</Table.Td>
        <Table.Td>{when(created)}</Table.Td>
        <Table.Td>
          <Group gap={4} justify="flex-end" wrap="nowrap">
            {mayEdit && (
              <Button variant="subtle" size="compact-sm" onClick={() => restore.mutate(number)}>
                Restore
              </Button>
            )}
            <Button
              variant="subtle"
              size="compact-sm"
              component="a"
              href={`/api/workflows/${id}/export?version=${number}`}
            >
              Export
            </Button>
          </Group>
        </Table.Td>
      </Table.Tr>
    ));
  return (
    <Modal opened size="lg" title="Versions" onClose={onClose}>
      <Stack gap="sm">
        <Text size="sm" c="dimmed">
          A version never changes, and schedules run the newest. Restoring one replaces the draft, which Undo takes
          back.
        </Text>
        {workflow && (
          <Loaded query={versions}>
            {({ items }) =>
              items.length ? (
                <Table aria-label="Versions">
                  <Table.Tbody>{rows(items)}</Table.Tbody>
                </Table>
              ) : (
                <Text size="sm">There is no version yet.</Text>
              )
            }
          </Loaded>
        )}
        {mayEdit && (
          <Button ml="auto" loading={publish.isPending} onClick={() => publish.mutate()}>
            Save the draft as a version
          </Button>
        )}
      </Stack>
    </Modal>
  );
}
