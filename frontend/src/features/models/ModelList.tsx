import { Anchor, Button, Table } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus, Radar } from "lucide-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { when } from "@/shared/format";
import { Page } from "@/shared/Page";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { useMay } from "@/shared/session/user";
import { Empty } from "@/shared/states";
import { LIVE } from "./model";
import { Standing } from "./Standing";
import { TrainDialog, Training } from "./Training";
import { Webhooks } from "./Webhooks";

export default function ModelList() {
  const query = api.useQuery("get", "/api/models", { params: { query: usePaging() } }, LIVE);
  const [training, { open, close }] = useDisclosure();
  const train = useMay("analyst") && (
    <Button leftSection={<Plus size={16} />} onClick={open}>
      Train a model
    </Button>
  );
  return (
    <Page title="Models" about="A model in service flags units as they are made, and says why." actions={train}>
      <Training />
      <PagedTable
        query={query}
        heads={["It flags", "Line", "State", "Versions", "Last checked", "Alarms to review"]}
        empty={
          <Empty icon={Radar} title="No model has been trained">
            Train one on graded units, or on good units alone. An expert then puts it into service.
          </Empty>
        }
      >
        {(model) => (
          <>
            <Table.Td>
              <Anchor component={Link} to={`/models/${model.id}`} size="sm" fw={600}>
                {model.purpose}
              </Anchor>
            </Table.Td>
            <Table.Td>{model.line}</Table.Td>
            <Table.Td>
              <Standing model={model} />
            </Table.Td>
            <Table.Td>{model.versions}</Table.Td>
            <Table.Td style={{ whiteSpace: "nowrap" }}>{when(model.checked)}</Table.Td>
            <Table.Td>{model.alarms}</Table.Td>
          </>
        )}
      </PagedTable>
      {useMay("admin") && <Webhooks />}
      {training && <TrainDialog onClose={close} />}
    </Page>
  );
}
