import { Button, Group, Title } from "@mantine/core";
import { useAddress } from "@/shared/address";
import { Filter, NameFilter, RunFilter } from "@/shared/findings/Filter";
import { KINDS, optionsOf } from "@/shared/findings/terms";
import { Loaded } from "@/shared/states";
import { Desk } from "./Desk";
import { useQueue } from "./queue";
import classes from "./review.module.css";

export default function Review() {
  const queue = useQueue();
  const [, change] = useAddress();
  const reload = () => queue.refetch().then(() => change({ finding: null }));
  return (
    <div className={classes.screen}>
      <title>Review · Yieldminer</title>
      <Group gap="xs" className={classes.head}>
        <Title order={1} flex={1}>
          Review
        </Title>
        <NameFilter name="line" />
        <RunFilter />
        <Filter name="kind" options={optionsOf(KINDS)} />
        <Button variant="default" onClick={reload}>
          Reload
        </Button>
      </Group>
      <Loaded query={queue}>
        {(page) =>
          page && (
            <Desk key={queue.dataUpdatedAt} queue={page.items} hasMore={page.next_offset !== null} onReload={reload} />
          )
        }
      </Loaded>
    </div>
  );
}
