import { Anchor, Button, Card, Grid, Group, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { Context } from "@/shared/findings/Context";
import { Evidence } from "@/shared/findings/Evidence";
import { History } from "@/shared/findings/History";
import { findingQuery } from "@/shared/findings/queries";
import { Reviews } from "@/shared/findings/Reviews";
import type { FullFinding } from "@/shared/findings/terms";
import { Page } from "@/shared/Page";
import { useMay } from "@/shared/session/user";
import { Loaded } from "@/shared/states";
import { Actions } from "./Actions";
import { listOf } from "./links";

export default function FindingPage() {
  const id = Number(useParams().id);
  const query = useQuery(findingQuery(id));
  const review = useMay("expert") && query.data && (
    <Button component={Link} to={`/review?finding=${id}`}>
      Review
    </Button>
  );
  return (
    <Page
      title={query.data?.text ?? "Finding"}
      parent={{ label: "Knowledge", to: "/knowledge" }}
      about={query.data && <Context finding={query.data} />}
      actions={review}
    >
      <Loaded query={query}>
        {(finding) => (
          <Grid key={finding.id}>
            <Grid.Col span={8}>
              <Stack>
                <Section title="Evidence">
                  <Evidence finding={finding} />
                </Section>
                <Section title="History">
                  <History id={id} />
                </Section>
              </Stack>
            </Grid.Col>
            <Grid.Col span={4}>
              <Stack>
                <Section title="Actions">
                  <Actions finding={finding} />
                </Section>
                <Section title="Reviews">
                  <Reviews finding={finding} />
                </Section>
                <Related finding={finding} />
              </Stack>
            </Grid.Col>
          </Grid>
        )}
      </Loaded>
    </Page>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Card>
      <Title order={2} mb="sm">
        {title}
      </Title>
      {children}
    </Card>
  );
}

function Related({ finding: { line, equipment, parameters } }: { finding: FullFinding }) {
  const named = [
    ...equipment.map((name) => ["equipment", name] as const),
    ...parameters.map((name) => ["parameter", name] as const),
  ];
  if (!named.length) return null;
  return (
    <Section title="Other findings on">
      {named.map(([filter, name]) => (
        <Group key={filter + name} justify="space-between" wrap="nowrap">
          <Anchor component={Link} to={listOf({ line, [filter]: name })} size="sm" py={2} miw={0}>
            {name}
          </Anchor>
          <Text size="xs" c="dimmed">
            {filter}
          </Text>
        </Group>
      ))}
    </Section>
  );
}
