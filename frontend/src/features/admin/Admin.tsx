import { Lock } from "lucide-react";
import { Navigate, useNavigate, useParams } from "react-router";
import { Page } from "@/shared/Page";
import { Panels } from "@/shared/Panels";
import { useMay } from "@/shared/session/user";
import { Empty } from "@/shared/states";
import { Cleaning } from "./Cleaning";
import { Connections } from "./Connections";
import { Tokens } from "./Tokens";
import { Users } from "./Users";

const PANELS = { users: Users, tokens: Tokens, connections: Connections, cleaning: Cleaning };

export default function Admin() {
  const { tab = "" } = useParams();
  const navigate = useNavigate();
  if (!useMay("admin")) {
    return tab === "tokens" ? (
      <Page title="API tokens">
        <Tokens />
      </Page>
    ) : (
      <Page title="Admin">
        <Empty icon={Lock} title="This screen is for admins">
          Ask one to add a user or a connection.
        </Empty>
      </Page>
    );
  }
  if (!Object.hasOwn(PANELS, tab)) return <Navigate to="/admin/users" replace />;
  return (
    <Page title="Admin">
      <Panels panels={PANELS} open={tab} onOpen={(name) => navigate(`/admin/${name}`)} />
    </Page>
  );
}
