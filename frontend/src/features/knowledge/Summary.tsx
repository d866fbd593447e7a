import { Anchor, Card, Group, Stack, Text } from "@mantine/core";
import { ChartBar } from "lucide-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { Filter, NameFilter } from "@/shared/findings/Filter";
import { useFilters } from "@/shared/findings/filters";
import { KINDS, optionsOf } from "@/shared/findings/terms";
import { Empty, Loaded } from "@/shared/states";
import { Parts } from "@/shared/view/Parts";
import { listOf } from "./links";

export function Summary() {
  const { line, kind } = useFilters();
  const query = api.useQuery("get", "/api/findings/summary", { params: { query: { line, kind } } });
  const links = (filter: "equipment" | "parameter", tallies: { name: string }[]) =>
    tallies.length > 0 && (
      <Group gap="2px 14px">
        <Text size="sm" c="dimmed">
          Findings by {filter}:
        </Text>
        {tallies.map(({ name }) => (
          <Anchor key={name} component={Link} to={listOf({ line, kind, [filter]: name })} size="sm">
            {name}
          </Anchor>
        ))}
      </Group>
    );
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <NameFilter name="line" />
        <Filter name="kind" options={optionsOf(KINDS)} />
      </Group>
      <Loaded query={query}>
        {({ parts = [], equipment, parameters }) => (
          <Card>
            {parts.length ? (
              <Stack gap="sm">
                <Parts parts={parts} />
                {links("equipment", equipment)}
                {links("parameter", parameters)}
              </Stack>
            ) : (
              <Empty icon={ChartBar} title="No findings to count" />
            )}
          </Card>
        )}
      </Loaded>
    </Stack>
  );
}
