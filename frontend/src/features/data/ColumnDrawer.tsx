import { Drawer } from "@mantine/core";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { Parts } from "@/shared/view/Parts";
import { Answered } from "./Answered";

/** The charts of the column that the address names. */
export function ColumnDrawer({ dataset }: { dataset: number }) {
  const [address, change] = useAddress();
  const name = address.get("chart") ?? "";
  const params = { path: { id: dataset }, query: { name } };
  const view = api.useQuery("get", "/api/datasets/{id}/column", { params }, { enabled: !!name });
  return (
    <Drawer opened={!!name} onClose={() => change({ chart: null })} position="right" size={680} title={name}>
      {name && <Answered query={view}>{({ parts }) => <Parts parts={parts} />}</Answered>}
    </Drawer>
  );
}
