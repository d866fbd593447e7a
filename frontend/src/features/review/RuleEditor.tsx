import { Card, CloseButton, Divider, Group, MultiSelect, NumberInput, Select, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/api/client";
import { ColumnPicker } from "@/shared/data/ColumnPicker";
import { formatted } from "@/shared/format";
import { columnQuery, type OnData, ruleColumns } from "./columns";
import { type Draft, fieldsOf, type Line, lineOf } from "./draft";

type Rule = Draft[number];

const OF_NUMBERS = { from: "at least", to: "at most", within: "between", outside: "outside", missing: "missing" };
const OF_LEVELS = { levels: "one of", not_levels: "none of", missing: "missing" };

type Props = { on: OnData; draft: Draft; onChange: (change: (draft: Draft) => Draft) => void };

export function RuleEditor({ on, draft, onChange }: Props) {
  return draft.map((rule, place) => (
    <Stack key={rule.key} gap="xs">
      {place > 0 && <Divider label="or" />}
      <OneRule
        on={on}
        rule={rule}
        onChange={(change) =>
          onChange((all) => all.map((one) => (one.key === rule.key ? { ...one, ...change(one) } : one)))
        }
      />
    </Stack>
  ));
}

function OneRule({
  on,
  rule,
  onChange,
}: {
  on: OnData;
  rule: Rule;
  onChange: (by: (rule: Rule) => Partial<Rule>) => void;
}) {
  const { period } = rule;
  const adding = useMutation({
    async mutationFn(parameter: string) {
      const [column] = (await queryClient.fetchQuery(columnQuery(on, parameter))).items;
      const line = lineOf({ parameter, test: column?.type === "category" ? "levels" : "within", unit: column?.unit });
      onChange(({ lines }) => ({ lines: [...lines, line] }));
    },
  });
  const moment = (clock: number) =>
    period?.clock === "date" ? new Date(1000 * clock).toISOString().slice(0, 16).replace("T", " ") : formatted(clock);
  return (
    <>
      {rule.lines.map((line) => (
        <OneLine
          key={line.key}
          on={on}
          line={line}
          onChange={(change) =>
            onChange(({ lines }) => ({
              lines: lines.map((one) => (one.key === line.key ? { ...one, ...change } : one)),
            }))
          }
          onDrop={() => onChange(({ lines }) => ({ lines: lines.filter((one) => one.key !== line.key) }))}
        />
      ))}
      {period && (
        <Card padding="xs">
          <Group justify="space-between" wrap="nowrap">
            <Text size="sm">
              Made from {period.clock === "row" && "row "}
              {moment(period.start)} to {moment(period.end)}
            </Text>
            <CloseButton aria-label="Drop the period" onClick={() => onChange(() => ({ period: null }))} />
          </Group>
        </Card>
      )}
      <ColumnPicker
        key={rule.lines.length}
        aria-label="Add a condition"
        placeholder="Add a condition on…"
        source={ruleColumns(on)}
        value={null}
        onChange={(name) => name && adding.mutate(name)}
      />
    </>
  );
}

type LineProps = { on: OnData; line: Line; onChange: (change: Partial<Line>) => void; onDrop: () => void };

function OneLine({ on, line, onChange, onDrop }: LineProps) {
  const { parameter, unit } = line;
  const column = useQuery(columnQuery(on, parameter)).data?.items.find(({ name }) => name === parameter);
  const uses = fieldsOf(line);
  const tests = uses.levels || (line.test === "missing" && column?.type === "category") ? OF_LEVELS : OF_NUMBERS;
  const limit = (end: "low" | "high") => (
    <NumberInput
      aria-label={`${end === "low" ? "Lower" : "Upper"} limit of ${parameter}`}
      flex={1}
      hideControls
      value={line[end]}
      onChange={(value) => onChange({ [end]: value })}
    />
  );
  return (
    <Card padding="xs">
      <Group justify="space-between" wrap="nowrap" mb={4}>
        <Text size="sm" fw={600} miw={0}>
          {unit ? `${parameter} (${unit})` : parameter}
        </Text>
        <CloseButton aria-label={`Drop the condition on ${parameter}`} onClick={onDrop} />
      </Group>
      <Group gap={6} wrap="nowrap" align="flex-start">
        <Select
          aria-label={`Test of ${parameter}`}
          w={112}
          allowDeselect={false}
          data={Object.entries(tests).map(([value, label]) => ({ value, label }))}
          value={line.test}
          onChange={(test) => onChange({ test: test as Line["test"] })}
        />
        {uses.low && limit("low")}
        {uses.high && limit("high")}
        {uses.levels && (
          <MultiSelect
            aria-label={`Levels of ${parameter}`}
            flex={1}
            searchable
            data={[...new Set([...(column?.levels ?? []), ...line.levels])]}
            value={line.levels}
            onChange={(levels) => onChange({ levels })}
          />
        )}
      </Group>
      {column?.usual && (
        <Text size="xs" c="dimmed" mt={4}>
          Nine in ten readings are from {column.usual.map((end) => formatted(end)).join(" to ")}.
        </Text>
      )}
    </Card>
  );
}
