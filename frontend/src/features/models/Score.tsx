import { Button, Card, Group, Select, Stack, Textarea, Title } from "@mantine/core";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { useCopying } from "@/shared/copying";
import { DownloadMenu } from "@/shared/DownloadMenu";
import { DatasetPicker } from "@/shared/data/DatasetPicker";
import { Loaded } from "@/shared/states";
import { Parts } from "@/shared/view/Parts";
import { useModel, useModelPath } from "./model";
import { TryUnit } from "./TryUnit";
import { type Input, restCall, usualUnit } from "./unit";

export function Score() {
  const [[address, change], model, path] = [useAddress(), useModel().data, useModelPath()];
  const version = Number(address.get("version")) || model?.serving || model?.newest || 1;
  const versions = api.useQuery("get", "/api/models/{id}/versions", { params: { path } }).data?.items ?? [];
  const inputs = api.useQuery("get", "/api/models/{id}/inputs", { params: { path, query: { version } } });
  return (
    <Stack>
      <Select
        aria-label="Version to try"
        w={240}
        allowDeselect={false}
        data={versions.map(({ number }) => ({
          value: String(number),
          label: `Version ${number}${number === model?.serving ? " (in service)" : ""}`,
        }))}
        value={String(version)}
        onChange={(chosen) => change({ version: chosen })}
      />
      <Loaded key={version} query={inputs}>
        {(needed) => (
          <>
            <TryUnit inputs={needed} version={version} />
            <ScoreFile version={version} line={model?.line} />
            <Call inputs={needed} />
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function ScoreFile({ version, line }: { version: number; line?: string }) {
  const [{ id }, [address, change]] = [useModelPath(), useAddress()];
  const dataset = Number(address.get("dataset")) || null;
  return (
    <Card>
      <Stack gap="sm">
        <Title order={2}>Score a file</Title>
        <DatasetPicker
          w={420}
          label="Units to score"
          description="Columns are matched by name."
          line={line}
          value={dataset}
          onChange={(chosen) => change({ dataset: chosen })}
        />
        {dataset && <FileScores {...{ id, version, dataset }} />}
      </Stack>
    </Card>
  );
}

function Call({ inputs }: { inputs: Input[] }) {
  const [{ id }, { field, copied, copy }] = [useModelPath(), useCopying()];
  return (
    <Card>
      <Stack gap="sm">
        <Group justify="space-between">
          <Title order={2}>Score from the line</Title>
          <Button variant="default" size="xs" onClick={copy}>
            {copied ? "Copied" : "Copy"}
          </Button>
        </Group>
        <Textarea
          ref={field}
          label="REST call"
          description="It always takes the version in service. A viewer's token is enough."
          readOnly
          rows={6}
          styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } }}
          value={restCall(location.origin, id, usualUnit(inputs))}
        />
      </Stack>
    </Card>
  );
}

function FileScores({ id, ...query }: { id: number; version: number; dataset: number }) {
  const view = api.useQuery("get", "/api/models/{id}/scores/view", { params: { path: { id }, query } });
  return (
    <Loaded query={view}>
      {({ parts }) => (
        <>
          <Parts parts={parts} />
          <Group>
            <DownloadMenu href={`/api/models/${id}/scores?version=${query.version}&dataset=${query.dataset}`} />
          </Group>
        </>
      )}
    </Loaded>
  );
}
