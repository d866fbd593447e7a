import {
  Alert,
  Autocomplete,
  Button,
  Card,
  Group,
  List,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { formatted } from "@/shared/format";
import { Failure } from "@/shared/states";
import { useModelPath } from "./model";
import { type Input, usualUnit } from "./unit";

const MOST_FIELDS = 24;

const range = ([low, high]: number[]) => `${formatted(low)} to ${formatted(high)}`;

export function TryUnit({ inputs, version }: { inputs: Input[]; version: number }) {
  const params = { path: useModelPath() };
  const [readings, setReadings] = useState(() => usualUnit(inputs));
  const [search, setSearch] = useState("");
  const score = api.useMutation("post", "/api/models/{id}/score", { meta: { showsError: true } });
  const shown = inputs.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase())).slice(0, MOST_FIELDS);
  return (
    <Card
      component="form"
      onSubmit={(event) => {
        event.preventDefault();
        score.mutate({ params, body: { unit: Object.fromEntries(readings), version } });
      }}
    >
      <Stack gap="sm">
        <Group justify="space-between">
          <Title order={2}>Try one unit</Title>
          {inputs.length > MOST_FIELDS && (
            <TextInput
              aria-label="Find a parameter"
              placeholder={`Find among ${formatted(inputs.length, "count")} parameters`}
              w={260}
              value={search}
              onChange={({ target }) => setSearch(target.value)}
            />
          )}
        </Group>
        <SimpleGrid cols={4} style={{ alignItems: "end" }}>
          {shown.map(({ name, unit, usual, levels }) => (
            <Autocomplete
              key={name}
              label={name}
              description={usual ? `Usually ${range(usual)} ${unit ?? ""}` : "A category"}
              placeholder="Not measured"
              data={levels ?? []}
              filter={({ options }) => options.slice(0, 50)}
              value={readings.get(name)}
              onChange={(reading) => {
                setReadings(new Map(readings).set(name, reading));
                score.reset();
              }}
            />
          ))}
        </SimpleGrid>
        <Group>
          <Button type="submit" loading={score.isPending}>
            Score this unit
          </Button>
        </Group>
        {score.error && <Failure error={score.error} />}
        {score.data && <Verdict found={score.data} />}
      </Stack>
    </Card>
  );
}

function Verdict({ found: { alarm, score, threshold, reasons, unseen } }: { found: Schemas["ScoreReply"] }) {
  if (alarm === null) return <Failure error="The unit has no reading that the model can use." />;
  return (
    <Alert color={alarm ? "red" : "teal"} title={alarm ? "Alarm: the model flags this unit" : "No alarm"}>
      <Text size="sm">
        It scores {formatted(score)}. A unit is flagged above {formatted(threshold)}.
        {unseen.length > 0 && ` The value of ${unseen.join(", ")} was not seen in training, and counts for nothing.`}
        {alarm && " What raises its score most:"}
      </Text>
      <List size="sm">
        {(alarm ? reasons : []).map(({ parameter, reading, unit, usual }) => (
          <List.Item key={parameter}>
            {parameter} is {reading === null ? "missing" : `${reading} ${unit ?? ""}`}
            {usual && ` (usually ${range(usual)})`}
          </List.Item>
        ))}
      </List>
    </Alert>
  );
}
