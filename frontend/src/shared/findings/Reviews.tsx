import { Group, Stack, Text } from "@mantine/core";
import { when } from "@/shared/format";
import { StatusBadge } from "./Badges";
import type { FullFinding } from "./terms";

/** The newest first. */
export function Reviews({ finding: { reviews, evidence_id } }: { finding: FullFinding }) {
  const latest = new Map(reviews.map(({ author, id }) => [author, id]));
  if (!reviews.length) {
    return (
      <Text size="sm" c="dimmed">
        Nobody has reviewed it yet.
      </Text>
    );
  }
  return (
    <Stack component="ul" aria-label="Reviews" gap="sm" m={0} p={0}>
      {reviews.toReversed().map((review) => (
        <Stack component="li" key={review.id} gap={2}>
          <Group gap={6}>
            <StatusBadge status={review.verdict} />
            <Text size="sm" fw={600} truncate>
              {review.author}
            </Text>
          </Group>
          {review.columns.length > 0 && <Text size="sm">Leave out {review.columns.join(", ")}.</Text>}
          <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
            {review.comment}
          </Text>
          <Text size="xs" c="dimmed">
            {when(review.created)}
            {latest.get(review.author) !== review.id && " · replaced by a later review"}
            {review.evidence_id !== evidence_id && " · on earlier evidence"}
          </Text>
        </Stack>
      ))}
    </Stack>
  );
}
