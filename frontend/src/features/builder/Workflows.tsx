import { Button, FileButton, Grid } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Plus, Upload } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { http, refresh, type Schemas } from "@/api/client";
import { Page } from "@/shared/Page";
import { useMay } from "@/shared/session/user";
import { documentOf, runnable } from "@/shared/workflow/document";
import { jsonOrText } from "@/shared/workflow/TypedInput";
import { isRecord } from "@/shared/workflow/values";
import { RunDialog } from "./RunDialog";
import { SavedWorkflows } from "./SavedWorkflows";
import { draftOf, loadStored } from "./saver";
import { Templates } from "./Templates";

const MAX_BYTES = 5_000_000;

async function imported(file: File) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over 5 MB, the limit for a workflow.`);
  const body = jsonOrText(await file.text());
  if (!isRecord(body)) throw new Error(`${file.name} is not a workflow file. Choose one that was exported.`);
  return (await http.POST("/api/workflows/import", { body: body as Schemas["Workflow"] })).data;
}

/** A template by its name, or a stored workflow by its id. */
async function toRun(which: string | number) {
  if (typeof which === "number") {
    const draft = draftOf(await loadStored(which));
    return { draft, submission: { workflow: runnable(draft.document), draft_of: which } };
  }
  const { data } = await http.GET("/api/templates/{name}", { params: { path: { name: which } } });
  return { draft: { document: documentOf(data), values: {} }, submission: { template: which } };
}

export default function Workflows() {
  const navigate = useNavigate();
  const mayBuild = useMay("analyst");
  const chosen = useMutation({ mutationFn: toRun });
  const importing = useMutation({
    mutationFn: imported,
    onSuccess(stored) {
      refresh("/api/workflows");
      navigate(`/workflows/${stored?.id}`);
    },
  });
  const onRun = mayBuild ? chosen.mutate : undefined;
  const actions = mayBuild && (
    <>
      <FileButton accept=".json" onChange={(file) => file && importing.mutate(file)} key={importing.submittedAt}>
        {(button) => (
          <Button variant="default" leftSection={<Upload size={16} />} loading={importing.isPending} {...button}>
            Import
          </Button>
        )}
      </FileButton>
      <Button component={Link} to="/workflows/new" leftSection={<Plus size={16} />}>
        New workflow
      </Button>
    </>
  );
  return (
    <Page title="Workflows" about="Analyses built from steps, to run again on next week's data." actions={actions}>
      <Grid gap="lg">
        <Grid.Col span={7}>
          <SavedWorkflows onRun={onRun} />
        </Grid.Col>
        <Grid.Col span={5}>
          <Templates onRun={onRun} />
        </Grid.Col>
      </Grid>
      {chosen.data && <RunDialog {...chosen.data} onClose={chosen.reset} />}
    </Page>
  );
}
