import { Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Link } from "react-router";
import { useAddress } from "@/shared/address";
import { StatusBadge } from "@/shared/findings/Badges";
import { findingQuery } from "@/shared/findings/queries";
import { type Finding, KINDS } from "@/shared/findings/terms";
import classes from "./review.module.css";

type Props = { queue: Finding[]; current?: number; hasMore: boolean; done: number[] };

export function QueueList({ queue, current, hasMore, done }: Props) {
  const left = queue.filter(({ id }) => !done.includes(id)).length;
  // One stop for the Tab key, and not a hundred.
  const stop = queue.find(({ id }) => id === current) ?? queue[0];
  return (
    <nav aria-label="Queue" className={classes.queue}>
      <Text size="xs" c="dimmed" px="sm" py={8}>
        {left}
        {hasMore && "+"} waiting, the most valuable first
      </Text>
      {queue.map((finding) => (
        <Row key={finding.id} listed={finding} isOpen={finding.id === current} isStop={finding === stop} />
      ))}
    </nav>
  );
}

function Row({ listed, isOpen, isStop }: { listed: Finding; isOpen: boolean; isStop: boolean }) {
  // Fetches nothing, but follows the finding once it has been opened.
  const { kind, status, returned, text } = useQuery({ ...findingQuery(listed.id), enabled: false }).data ?? listed;
  const address = new URLSearchParams(useAddress()[0]);
  address.set("finding", String(listed.id));
  const row = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isOpen) row.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  return (
    <Link ref={row} to={`?${address}`} aria-current={isOpen || undefined} tabIndex={isStop ? 0 : -1}>
      <Group justify="space-between" wrap="nowrap" gap={6} h={20}>
        <Text size="xs" c="dimmed" truncate>
          {KINDS[kind].label} · {listed.line}
        </Text>
        {status !== "unreviewed" && <StatusBadge status={status} returned={returned} />}
      </Group>
      <Text fz={13} lh={1.35} lineClamp={2}>
        {text}
      </Text>
    </Link>
  );
}
