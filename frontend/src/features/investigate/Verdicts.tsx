import { Anchor, Card, Group, Stack, Title } from "@mantine/core";
import { Link } from "react-router";
import { api } from "@/api/client";
import { StatusBadge } from "@/shared/findings/Badges";

/** The run's findings that experts have judged, in this run or in an earlier one of its line. */
export function Verdicts({ run }: { run: number }) {
  const { data } = api.useQuery("get", "/api/findings", { params: { query: { run, limit: 200 } } }, { staleTime: 0 });
  const judged = data?.items.filter((finding) => finding.status !== "unreviewed");
  if (!judged?.length) return null;
  return (
    <Card mt="md" padding="md">
      <Title order={2} fz={15} mb="xs">
        What experts have said
      </Title>
      <Stack component="ul" gap={6} p={0} m={0} aria-label="Verdicts">
        {judged.map((finding) => (
          <Group key={finding.id} component="li" gap="xs" wrap="nowrap">
            <StatusBadge status={finding.status} returned={finding.returned} />
            <Anchor component={Link} to={`/findings/${finding.id}`} size="sm" truncate>
              {finding.text}
            </Anchor>
          </Group>
        ))}
      </Stack>
    </Card>
  );
}
