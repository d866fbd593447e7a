import { useAddress } from "@/shared/address";
import { FROM_THE_TOP } from "@/shared/findings/filters";
import { Page } from "@/shared/Page";
import { Panels } from "@/shared/Panels";
import { ActionList } from "./ActionList";
import { Export } from "./Export";
import { Findings } from "./Findings";
import { Summary } from "./Summary";

const PANELS = { findings: Findings, summary: Summary, actions: ActionList };

export default function Knowledge() {
  const [address, change] = useAddress();
  const tab = Object.keys(PANELS).find((name) => name === address.get("tab")) ?? "findings";
  return (
    <Page
      title="Knowledge"
      about="What the runs have found, what the experts said of it, and what was done."
      actions={tab === "findings" && <Export />}
    >
      <Panels panels={PANELS} open={tab} onOpen={(name) => change({ tab: name, ...FROM_THE_TOP })} />
    </Page>
  );
}
