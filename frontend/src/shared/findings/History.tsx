import { Anchor, Button, Group, Modal, Stack, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { when } from "@/shared/format";
import { Loaded } from "@/shared/states";
import { EvidenceView } from "./Evidence";

type Entry = Schemas["HistoryEntry"];

const STEP = 10;
const MOST = 1000;

function title({ origin, kind, author, source }: Entry): string {
  if (origin === "refined") return `Refined by ${author} on ${source}`;
  return origin === "found" ? `Found in ${source} (${kind})` : `Measured again on ${source}`;
}

/** Each time that the finding was found, measured or refined, the newest first. */
export function History({ id }: { id: number }) {
  const [limit, setLimit] = useState(STEP);
  const [opened, setOpened] = useState<Entry>();
  const params = { path: { id }, query: { limit } };
  const query = api.useQuery("get", "/api/findings/{id}/history", { params }, { placeholderData: keepPreviousData });
  return (
    <Loaded query={query}>
      {({ items, next_offset }) => (
        <Stack gap="sm" align="flex-start">
          <Stack component="ul" aria-label="History" gap="sm" m={0} p={0} w="100%">
            {items.map((entry) => (
              <Stack component="li" key={entry.id} gap={2} pl="sm" style={{ borderLeft: "2px solid var(--line)" }}>
                <Text size="sm" fw={600}>
                  {title(entry)}
                </Text>
                <Text size="sm">{entry.text}</Text>
                {entry.comment && <Text size="sm">“{entry.comment}”</Text>}
                <Text size="xs" c="dimmed">
                  {entry.evidence}
                </Text>
                <Group gap="sm" fz="xs" c="dimmed">
                  {when(entry.created)}
                  <Anchor component="button" inherit onClick={() => setOpened(entry)}>
                    Chart
                  </Anchor>
                  {entry.run_id && (
                    <Anchor component={Link} inherit to={`/runs/${entry.run_id}`}>
                      Run {entry.run_id}
                    </Anchor>
                  )}
                </Group>
              </Stack>
            ))}
          </Stack>
          {next_offset !== null && limit < MOST && (
            <Button variant="default" size="xs" onClick={() => setLimit(limit * STEP)}>
              Show earlier ones
            </Button>
          )}
          {opened && (
            <Modal opened size="xl" title={title(opened)} onClose={() => setOpened(undefined)}>
              <EvidenceView finding={id} entry={opened.id} />
            </Modal>
          )}
        </Stack>
      )}
    </Loaded>
  );
}
