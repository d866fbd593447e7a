import { Anchor, Card, Group, NativeSelect, Stack, Table, Text } from "@mantine/core";
import { ChevronRight } from "lucide-react";
import { useMemo } from "react";
import { useAddress } from "@/shared/address";
import { formatted } from "@/shared/format";
import { Pager, usePaging } from "@/shared/Pager";
import { Chart } from "@/shared/view/Chart";
import { cubeChart } from "./cubeChart";
import { type Group as Cell, type Cube, choicesOf, intervalOf, type Row, rowsOf, sorted, standing } from "./pivot";

type Props = {
  cube: Cube;
  name: (level: string | undefined) => string;
  /** What makes a unit bad, in words. */
  bad?: string;
  onDrill?: (member: string) => void;
};

const ORDERS = { "": "In their own order", up: "Lowest first", down: "Highest first" };

/** One level of the cube, as a chart and a pivot table. */
export function CubeView({ cube, name, bad, onDrill }: Props) {
  const [address, change] = useAddress();
  const { offset, limit } = usePaging();
  const [show, order, level] = [address.get("show"), address.get("order"), name(cube.levels[0])];
  const view = useMemo(() => {
    const choices = choicesOf(cube);
    const shown = choices.find((choice) => choice.name === show) ?? choices[0];
    const [total, ...members] = rowsOf(cube);
    if (!shown || !total) return undefined;
    const rows = sorted(members, shown, order);
    return { choices, shown, total, rows, chart: cubeChart(total, rows, level, shown, shown.name === cube.outcome) };
  }, [cube, show, order, level]);
  if (!view) return null;
  const { choices, shown, total, rows, chart } = view;

  function value(cell: Cell | undefined, choice = shown) {
    const side = cell && choice.name === cube.outcome ? standing(cell, total.all) : undefined;
    const colour = side && cube.is_rate ? `var(--mantine-color-${side === "below" ? "red" : "teal"}-text)` : undefined;
    return (
      <Text span inherit c={colour} fw={side && 650} title={cell && `${formatted(cell.units, "count")} units`}>
        {side && (side === "below" ? "▼ " : "▲ ")}
        {formatted(choice.of(cell), choice.format)}
      </Text>
    );
  }
  const outcome = choices.find((choice) => choice.name === cube.outcome);
  const columns: [string, (row: Row) => React.ReactNode][] = cube.across
    ? [...total.across.keys()].map((member) => [member, (row) => value(row.across.get(member))])
    : choices.map((choice) => [choice.name, (row) => value(row.all, choice)]);
  if (cube.across) columns.push(["All", (row) => value(row.all)]);
  else if (outcome) columns.splice(1, 0, ["95% interval", (row) => intervalOf(row.all, outcome.format)]);
  if (!cube.across && outcome && cube.lots_known) columns.push(["Lots", (row) => formatted(row.all.lots, "count")]);
  const cells = (row: Row) =>
    columns.map(([, cell], place) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: a member may be called as another column is
      <Table.Td key={place} ta="right">
        {cell(row)}
      </Table.Td>
    ));

  return (
    <Stack gap="sm">
      <div>
        <Chart chart={chart} />
      </div>
      <Group gap="xs">
        <Text size="sm" fw={600} flex={1}>
          {cube.across ? `${shown.name} by ${level} and ${name(cube.across)}` : `By ${level}`}
        </Text>
        <NativeSelect
          aria-label="Show"
          size="xs"
          data={[...new Set(choices.map((choice) => choice.name))]}
          value={shown.name}
          onChange={({ target }) => change({ show: target.value })}
        />
        <NativeSelect
          aria-label="Order"
          size="xs"
          data={Object.entries(ORDERS).map(([value, label]) => ({ value, label }))}
          value={order ?? ""}
          onChange={({ target }) => change({ order: target.value, offset: null })}
        />
      </Group>
      <Card padding={0} tabIndex={0} style={{ overflowX: "auto", whiteSpace: "nowrap" }}>
        <Table horizontalSpacing="md" highlightOnHover aria-label="Cube">
          <Table.Thead>
            <Table.Tr>
              <Table.Th>{level}</Table.Th>
              {columns.map(([title], place) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: as for the cells
                <Table.Th key={place} ta="right">
                  {title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            <Table.Tr bg="var(--sunken)" fw={600}>
              <Table.Td>All</Table.Td>
              {cells(total)}
            </Table.Tr>
            {rows.slice(offset, offset + limit).map((row) => (
              <Table.Tr key={row.name}>
                <Table.Td>
                  {onDrill ? (
                    <Anchor
                      component="button"
                      size="sm"
                      aria-label={`Drill into ${row.name}`}
                      onClick={() => onDrill(row.name ?? "")}
                    >
                      {row.name} <ChevronRight size={13} style={{ verticalAlign: -2 }} />
                    </Anchor>
                  ) : (
                    row.name
                  )}
                </Table.Td>
                {cells(row)}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Card>
      <Pager next={offset + limit < rows.length ? offset + limit : null} />
      {outcome && (
        <Text size="xs" c="dimmed">
          {bad && `A unit is bad when ${bad}. `}Intervals are 95% and allow for{" "}
          {cube.lots_known ? "lots" : "runs of consecutive units"}. ▲ and ▼ mark a group whose whole interval lies above
          or below the total; among many groups, some do so by chance.
        </Text>
      )}
    </Stack>
  );
}
