import { ActionIcon, Anchor, Badge, Button, Group, Table, Text, Tooltip } from "@mantine/core";
import { Download } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { StatusBadge } from "@/shared/findings/Badges";
import { counted, when } from "@/shared/format";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { useMay } from "@/shared/session/user";
import { LIVE, useModel, useModelPath } from "./model";
import { ServiceDialog } from "./Service";

export function Versions() {
  const [path, serving, isExpert] = [useModelPath(), useModel().data?.serving, useMay("expert")];
  const query = api.useQuery("get", "/api/models/{id}/versions", { params: { path, query: usePaging() } }, LIVE);
  const [asked, setAsked] = useState<number | null>();
  return (
    <>
      <PagedTable query={query} heads={["Version", "Trained", "How it did on units that it had not seen", "State", ""]}>
        {({ number, training, ...version }) => (
          <>
            <Table.Td>
              <Anchor component={Link} to={`/findings/${version.finding_id}`} size="sm" fw={600}>
                Version {number}
              </Anchor>
              <Text size="xs" c="dimmed">
                {version.method}, {counted(version.parameter_count, "parameter")}
              </Text>
            </Table.Td>
            <Table.Td>
              <Anchor component={Link} to={`/runs/${training.run}`} size="sm">
                {when(version.created)}
              </Anchor>
              <Text size="xs" c="dimmed">
                {training.data}
              </Text>
            </Table.Td>
            <Table.Td maw={340}>{version.evidence}</Table.Td>
            <Table.Td>
              {number === serving ? (
                <Badge color="teal" miw="max-content">
                  In service
                </Badge>
              ) : (
                <StatusBadge status={version.status} />
              )}
            </Table.Td>
            <Table.Td>
              <Group gap="xs" justify="flex-end" wrap="nowrap">
                {isExpert && (
                  <Button variant="default" size="xs" onClick={() => setAsked(number === serving ? null : number)}>
                    {number === serving ? "Take out of service" : "Put into service"}
                  </Button>
                )}
                <Tooltip label="Download the model file">
                  <ActionIcon
                    variant="subtle"
                    component="a"
                    download
                    href={`/api/models/${path.id}/file?version=${number}`}
                    aria-label={`Download version ${number}`}
                  >
                    <Download size={16} />
                  </ActionIcon>
                </Tooltip>
              </Group>
            </Table.Td>
          </>
        )}
      </PagedTable>
      {asked !== undefined && <ServiceDialog version={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}
