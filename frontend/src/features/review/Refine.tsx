import { Box, Button, Group, Modal, Stack, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useInputState } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { api, http, refresh, type Schemas } from "@/api/client";
import { DatasetPicker } from "@/shared/data/DatasetPicker";
import { figuresOf, type Numbers } from "@/shared/findings/figures";
import type { Finding } from "@/shared/findings/terms";
import { useMay } from "@/shared/session/user";
import { Failure, Loaded } from "@/shared/states";
import { Parts } from "@/shared/view/Parts";
import type { OnData } from "./columns";
import { draftOf, rulesOf } from "./draft";
import { RuleEditor } from "./RuleEditor";
import classes from "./review.module.css";

function useTrial({ id, dataset }: OnData, rules: Schemas["Trial"]["rules"] | null) {
  return useQuery({
    queryKey: ["trial", id, dataset, rules],
    async queryFn() {
      const body = { rules: rules ?? [], dataset };
      return (await http.POST("/api/findings/{id}/trial", { params: { path: { id } }, body })).data;
    },
    enabled: rules !== null,
    placeholderData: keepPreviousData,
  });
}

/** Both rules are measured on one table, so that only the edit tells their numbers apart. */
export function Refine({ finding, onClose }: { finding: Finding; onClose: () => void }) {
  const [draft, setDraft] = useState(() => draftOf(finding.rules));
  const [original] = useState(() => rulesOf(draft));
  const [dataset, setDataset] = useState<number | null>(null);
  const [comment, setComment] = useInputState("");
  const on = { id: finding.id, dataset: dataset ?? undefined };
  const rules = useMemo(() => rulesOf(draft), [draft]);
  const [settled] = useDebouncedValue(rules, 250);
  const [before, after] = [useTrial(on, original), useTrial(on, settled)];
  const isMeasured = rules !== null && rules === settled && after.isSuccess && !after.isPlaceholderData;
  const saving = api.useMutation("post", "/api/findings/{id}/refinements", {
    onSuccess: () => refresh("/api/findings", "/api/actions").then(onClose),
  });
  const save = () =>
    rules && saving.mutate({ params: { path: { id: finding.id } }, body: { rules, dataset, comment } });
  const isExpert = useMay("expert");
  return (
    <Modal
      opened
      size={1140}
      yOffset={12}
      title={isExpert ? "Refine the rule" : "Try another rule"}
      closeOnClickOutside={false}
      onClose={onClose}
    >
      <div className={classes.refine}>
        <Stack gap="xs">
          <RuleEditor on={on} draft={draft} onChange={setDraft} />
          <DatasetPicker
            label="Measure on"
            placeholder="The latest data that it was found in"
            clearable
            line={finding.line}
            value={dataset}
            onChange={setDataset}
          />
        </Stack>
        <Box component="section" aria-label="Measured" aria-busy={!isMeasured} tabIndex={0}>
          {!rules || !settled ? (
            <Text size="sm" c="dimmed">
              The numbers appear once there is a condition, and each has its limits or levels.
            </Text>
          ) : after.isError ? (
            <Failure error={after.error} />
          ) : (
            <Loaded query={after}>
              {(edited) =>
                edited && (
                  <Stack gap="sm">
                    <Comparison finding={finding} before={before.data} after={edited} />
                    <Parts parts={edited.parts} />
                  </Stack>
                )
              }
            </Loaded>
          )}
        </Box>
      </div>
      <Group justify="flex-end" gap="xs" mt="sm">
        {isExpert && (
          <TextInput
            aria-label="Reason"
            placeholder="Why, for the history"
            flex={1}
            value={comment}
            onChange={setComment}
          />
        )}
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        {isExpert && (
          <Button
            disabled={!isMeasured || JSON.stringify(rules) === JSON.stringify(original)}
            loading={saving.isPending}
            onClick={save}
          >
            Save the rule
          </Button>
        )}
      </Group>
    </Modal>
  );
}

function Comparison({ finding, before, after }: { finding: Finding; before?: Numbers; after: Numbers }) {
  const sides = [before ? figuresOf(before, finding) : [], figuresOf(after, finding)];
  const meanings = new Map(sides.flat().map(({ name, meaning }) => [name, meaning]));
  return (
    <Table aria-label="Numbers" verticalSpacing={3} layout="fixed">
      <Table.Thead>
        <Table.Tr>
          <Table.Td w="52%" />
          <Table.Th ta="right">Present rule</Table.Th>
          <Table.Th ta="right">Your rule</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {[...meanings].map(([name, meaning]) => (
          <Table.Tr key={name}>
            <Table.Td>
              {name}
              <Text size="xs" c="dimmed">
                {meaning}
              </Text>
            </Table.Td>
            {sides.map((figures, side) => {
              const figure = figures.find((one) => one.name === name);
              return (
                <Table.Td key={side ? "after" : "before"} ta="right" fw={side ? 650 : 400}>
                  {figure?.value ?? "–"}
                  <Text size="xs" c="dimmed">
                    {figure?.range}
                  </Text>
                </Table.Td>
              );
            })}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
