import { Anchor, Card, CloseButton, Group, Progress, Radio, Stack, Text } from "@mantine/core";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { useAddress } from "@/shared/address";
import { FormDialog } from "@/shared/FormDialog";
import { isActive, progressOf, useLiveRun } from "@/shared/runs/run";
import { StateBadge } from "@/shared/runs/StateBadge";
import { Failure, Loaded } from "@/shared/states";
import { documentOf } from "@/shared/workflow/document";
import { InputsForm } from "@/shared/workflow/InputsForm";
import { kept, type Values } from "@/shared/workflow/values";

const TEMPLATES = ["rare-events", "compare-classifiers", "scrap-rules", "hypersphere"] as const;
const OLD_DATA = ["dataset", "grades"];

type Props = {
  /** For retraining: how the last version was trained, and the line that the next must join. */
  like?: Schemas["Training"];
  line?: string;
  onClose: () => void;
};

export function TrainDialog({ like, line, onClose }: Props) {
  const [, change] = useAddress();
  const [template, setTemplate] = useState(like?.template ?? TEMPLATES[0]);
  const [given, setGiven] = useState<Values>(kept(like?.inputs ?? {}, (name) => !OLD_DATA.includes(name)));
  const listed = api.useQuery("get", "/api/templates").data?.items ?? [];
  const chosen = api.useQuery("get", "/api/templates/{name}", { params: { path: { name: template } } });
  const values = kept(given, (name) => name in (chosen.data?.inputs ?? {}));
  const start = api.useMutation("post", "/api/runs", {
    meta: { showsError: true },
    onSuccess({ id }) {
      change({ training: id });
      onClose();
    },
  });
  return (
    <FormDialog
      title={like ? "Retrain on newer data" : "Train a model"}
      size="lg"
      verb="Train"
      sending={start}
      disabled={!values.dataset}
      onSubmit={() => start.mutate({ body: { template, line, inputs: values } as Schemas["Submission"] })}
      onClose={onClose}
    >
      <Radio.Group label="Method" value={template} onChange={setTemplate}>
        <Stack gap="xs" mt={6}>
          {TEMPLATES.flatMap((name) => listed.filter((each) => each.template === name)).map((each) => (
            <Radio key={each.template} value={each.template} label={each.name} description={each.description} />
          ))}
        </Stack>
      </Radio.Group>
      <Loaded key={template} query={chosen}>
        {(document) => <InputsForm document={documentOf(document)} values={values} onChange={setGiven} />}
      </Loaded>
    </FormDialog>
  );
}

/** The training run that the address names. */
export function Training() {
  const [address, change] = useAddress();
  const { data: run } = useLiveRun(Number(address.get("training")) || undefined);
  const state = run?.state;
  useEffect(() => {
    if (state === "succeeded") refresh("/api/models");
  }, [state]);
  if (!run) return null;
  return (
    <Card>
      <Stack gap="xs">
        <Group gap="sm" wrap="nowrap">
          <StateBadge state={run.state} />
          <Text size="sm" flex={1}>
            Training on {run.data}.{" "}
            {state === "succeeded" && "If it found a new model, that now waits for an expert to put it into service. "}
            <Anchor component={Link} to={`/runs/${run.id}`} inherit underline="always">
              See the run
            </Anchor>
          </Text>
          <CloseButton aria-label="Hide" onClick={() => change({ training: null })} />
        </Group>
        {isActive(run) && <Progress value={100 * progressOf(run)} aria-label="Progress of the training" />}
        {run.error && <Failure error={run.error} />}
      </Stack>
    </Card>
  );
}
