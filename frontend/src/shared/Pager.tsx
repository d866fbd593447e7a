import { Button, Group } from "@mantine/core";
import { useAddress } from "./address";

export const PAGE_SIZE = 25;

/** The `limit` and `offset` of the page that the address names. A screen's second list needs a `name` of its own. */
export function usePaging(name = "offset"): { limit: number; offset: number } {
  return { limit: PAGE_SIZE, offset: Math.max(0, Number(useAddress()[0].get(name)) || 0) };
}

export function Pager({ next, name = "offset" }: { next: number | null; name?: string }) {
  const [, change] = useAddress();
  const { offset } = usePaging(name);
  if (!offset && next === null) return null;
  return (
    <Group justify="flex-end" gap="xs">
      <Button variant="default" disabled={!offset} onClick={() => change({ [name]: Math.max(offset - PAGE_SIZE, 0) })}>
        Previous
      </Button>
      <Button variant="default" disabled={next === null} onClick={() => change({ [name]: next })}>
        Next
      </Button>
    </Group>
  );
}
