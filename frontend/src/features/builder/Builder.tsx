import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { http } from "@/api/client";
import { useAddress } from "@/shared/address";
import { Page } from "@/shared/Page";
import { useUser } from "@/shared/session/user";
import { Loaded } from "@/shared/states";
import { useCatalogue } from "@/shared/workflow/catalogue";
import { type Draft, documentOf, valuesOfRun } from "@/shared/workflow/document";
import { Editor } from "./Editor";
import { draftOf, loadStored, type Stored } from "./saver";

async function open(id: string, address: URLSearchParams): Promise<{ draft: Draft; stored?: Stored }> {
  const [template, run, dataset] = [
    address.get("template"),
    Number(address.get("run")),
    Number(address.get("dataset")),
  ];
  if (id !== "new") {
    const stored = await loadStored(Number(id));
    return { draft: draftOf(stored), stored };
  }
  if (run) {
    const params = { path: { id: run } };
    const [ran, { data }] = await Promise.all([
      http.GET("/api/runs/{id}", { params }),
      http.GET("/api/runs/{id}/workflow", { params }),
    ]);
    const document = documentOf({ ...data, seed: ran.data?.seed });
    return { draft: { document, values: ran.data ? valuesOfRun(ran.data) : {} } };
  }
  const found = template && (await http.GET("/api/templates/{name}", { params: { path: { name: template } } }));
  const document = documentOf(found ? found.data : { name: "Untitled" });
  const [source] = Object.entries(document.inputs).find(([, { type }]) => type === "source") ?? [];
  return { draft: { document, values: source && dataset ? { [source]: dataset } : {} } };
}

/** A new workflow is stored at its first edit or run. It then gets its own address, and the editor stays as it is. */
export default function Builder() {
  const { id = "new" } = useParams();
  const [address] = useAddress();
  const navigate = useNavigate();
  const user = useUser();
  const [became, setBecame] = useState({ key: "", id: "" });
  const start = ["template", "run", "dataset"].map((name) => address.get(name)).join("/");
  const key = became.id === id ? became.key : id === "new" ? `new/${start}` : id;
  const catalogue = useCatalogue();
  const opened = useQuery({
    queryKey: ["opened workflow", key],
    queryFn: () => open(id, address),
    gcTime: 0,
    staleTime: Number.POSITIVE_INFINITY,
  });

  function onPlace(workflow: number | undefined, step: string | undefined) {
    const search = new URLSearchParams(address);
    for (const name of workflow ? ["step", "template", "dataset"] : ["step"]) search.delete(name);
    if (step !== undefined) search.set("step", step);
    if (workflow) setBecame({ key, id: String(workflow) });
    navigate({ pathname: `/workflows/${workflow ?? id}`, search: String(search) }, { replace: true });
  }

  if (!opened.data || !catalogue.data)
    return (
      <Page title="Workflow" parent={{ label: "Workflows", to: "/workflows" }}>
        <Loaded query={opened}>{() => <Loaded query={catalogue}>{() => null}</Loaded>}</Loaded>
      </Page>
    );
  // With the time, since a server that is set up anew counts its workflows from 1 again.
  const stashKey = (stored?: Stored) => `draft ${user.id} ${stored ? `${stored.id} ${stored.created}` : key}`;
  return (
    <ReactFlowProvider key={key}>
      <Editor opened={opened.data} catalogue={catalogue.data} {...{ stashKey, onPlace }} />
    </ReactFlowProvider>
  );
}
