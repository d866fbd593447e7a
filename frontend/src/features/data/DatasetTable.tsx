import { ActionIcon, Anchor, Card, Group, Table, Tooltip, VisuallyHidden } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Download, Trash2 } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { Confirm } from "@/shared/Confirm";
import { datasetName, fileSize } from "@/shared/data/names";
import { when } from "@/shared/format";
import { useMayChange } from "@/shared/session/user";

type Summary = Schemas["DatasetSummary"];

/** `open` is the dataset whose page this is on. */
export function DatasetTable({ datasets, open }: { datasets: Summary[]; open?: number }) {
  return (
    <Card padding={0}>
      <Table horizontalSpacing="md" layout="fixed" aria-label="Datasets">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Name</Table.Th>
            <Table.Th w={80}>Version</Table.Th>
            <Table.Th w="15%">Line</Table.Th>
            <Table.Th w={96} ta="right">
              Size
            </Table.Th>
            <Table.Th w={190}>Uploaded</Table.Th>
            <Table.Th w="12%">By</Table.Th>
            <Table.Th w={92}>
              <VisuallyHidden>Actions</VisuallyHidden>
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {datasets.map((dataset) => (
            <Table.Tr key={dataset.id} bg={dataset.id === open ? "var(--sunken)" : undefined}>
              <Table.Td>
                <Anchor
                  component={Link}
                  to={`/data/${dataset.id}`}
                  size="sm"
                  fw={600}
                  aria-current={dataset.id === open}
                >
                  {dataset.name}
                </Anchor>
              </Table.Td>
              <Table.Td>{dataset.version}</Table.Td>
              <Table.Td>{dataset.line}</Table.Td>
              <Table.Td ta="right">{fileSize(dataset.size)}</Table.Td>
              <Table.Td>{when(dataset.created)}</Table.Td>
              <Table.Td>{dataset.owner}</Table.Td>
              <Table.Td>
                <Actions dataset={dataset} isOpen={dataset.id === open} />
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Card>
  );
}

function Actions({ dataset, isOpen }: { dataset: Summary; isOpen: boolean }) {
  const [asking, { open, close }] = useDisclosure();
  const navigate = useNavigate();
  const remove = api.useMutation("delete", "/api/datasets/{id}", {
    async onSuccess() {
      if (isOpen) await navigate("/data", { replace: true });
      refresh("/api/datasets");
    },
  });
  const name = datasetName(dataset);
  const look = { variant: "subtle", color: "gray" };
  return (
    <Group gap={2} wrap="nowrap">
      <Tooltip label="Download">
        <ActionIcon
          {...look}
          component="a"
          href={`/api/datasets/${dataset.id}/download`}
          download
          aria-label={`Download ${name}`}
        >
          <Download size={16} />
        </ActionIcon>
      </Tooltip>
      {useMayChange(dataset.owner) && (
        <Tooltip label="Delete">
          <ActionIcon {...look} aria-label={`Delete ${name}`} onClick={open}>
            <Trash2 size={16} />
          </ActionIcon>
        </Tooltip>
      )}
      {asking && (
        <Confirm
          title={`Delete ${name}?`}
          verb="Delete"
          onClose={close}
          onConfirm={() => remove.mutate({ params: { path: { id: dataset.id } } })}
        >
          The file is removed from the server. Its runs and findings stay.
        </Confirm>
      )}
    </Group>
  );
}
