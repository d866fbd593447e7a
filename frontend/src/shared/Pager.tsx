import { Button, Group } from "@mantine/core";
import { useAddress } from "./address";

export const PAGE_SIZE = 25;

/** The `limit` and `offset` of the page that the address names. */
export function usePaging(): { limit: number; offset: number } {
  return { limit: PAGE_SIZE, offset: Math.max(0, Number(useAddress()[0].get("offset")) || 0) };
}

export function Pager({ next }: { next: number | null }) {
  const [, change] = useAddress();
  const { offset } = usePaging();
  if (!offset && next === null) return null;
  return (
    <Group justify="flex-end" gap="xs">
      <Button variant="default" disabled={!offset} onClick={() => change({ offset: Math.max(offset - PAGE_SIZE, 0) })}>
        Previous
      </Button>
      <Button variant="default" disabled={next === null} onClick={() => change({ offset: next })}>
        Next
      </Button>
    </Group>
  );
}
