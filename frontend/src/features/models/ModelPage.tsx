import { Alert, Button, Group } from "@mantine/core";
import { useState } from "react";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { Page } from "@/shared/Page";
import { Panels } from "@/shared/Panels";
import { useMay } from "@/shared/session/user";
import { Loaded } from "@/shared/states";
import { Monitor } from "./Monitor";
import { type Model, useModel } from "./model";
import { Score } from "./Score";
import { ServiceDialog, ServiceHistory } from "./Service";
import { Standing } from "./Standing";
import { TrainDialog, Training } from "./Training";
import { Versions } from "./Versions";

const PANELS = { versions: Versions, score: Score, monitor: Monitor, history: ServiceHistory };

export default function ModelPage() {
  return <Loaded query={useModel()}>{(model) => <Shown model={model} />}</Loaded>;
}

function Shown({ model }: { model: Model }) {
  const [address, change] = useAddress();
  const [dialog, setDialog] = useState<"train" | "back">();
  const params = { path: { id: model.id }, query: { limit: 1 } };
  const newest = api.useQuery("get", "/api/models/{id}/versions", { params }).data?.items[0];
  const [tab, close] = [address.get("tab") ?? "", () => setDialog(undefined)];
  return (
    <Page
      title={model.purpose}
      parent={{ label: "Models", to: "/models" }}
      about={
        <Group gap="sm" mt={4}>
          Model {model.id} · Line: {model.line}
          <Standing model={model} />
        </Group>
      }
      actions={
        <>
          {useMay("expert") && model.can_roll_back && (
            <Button variant="default" onClick={() => setDialog("back")}>
              Roll back
            </Button>
          )}
          {useMay("analyst") && (
            <Button variant="default" disabled={!newest} onClick={() => setDialog("train")}>
              Retrain
            </Button>
          )}
        </>
      }
    >
      {model.troubles.length > 0 && (
        <Alert color="orange" role="note">
          Production has changed since this version was trained, so its validation may no longer hold. Check the line;
          if the change is meant, retrain the model on newer data.
        </Alert>
      )}
      <Training />
      <Panels
        panels={PANELS}
        open={Object.hasOwn(PANELS, tab) ? tab : "versions"}
        onOpen={(name) => change({ tab: name, offset: null })}
      />
      {dialog === "train" && <TrainDialog like={newest?.training} line={model.line} onClose={close} />}
      {dialog === "back" && <ServiceDialog version={model.previous} back onClose={close} />}
    </Page>
  );
}
