import { Button, Group, Table, Text } from "@mantine/core";
import { useState } from "react";
import { formatted } from "@/shared/format";
import type { GridPart } from "./types";
import classes from "./view.module.css";

export function Grid({ grid }: { grid: GridPart }) {
  const [shown, setShown] = useState(grid.shown);
  if (!grid.rows.length) return null;
  const more = grid.total - Math.min(shown, grid.rows.length);
  return (
    <div className={classes.grid}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className={classes.scroll} tabIndex={0}>
        <Table>
          <Table.Thead>
            <Table.Tr>
              {grid.columns.map(({ title, format }) => (
                <Table.Th key={title} data-format={format}>
                  {title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {grid.rows.slice(0, shown).map((row, place) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: rows never move
              <Table.Tr key={place}>
                {grid.columns.map(({ title, format }, column) => (
                  <Table.Td key={title} data-format={format}>
                    {formatted(row[column], format)}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </div>
      {more > 0 && (
        <Group gap="xs" mt={6}>
          <Text size="sm" c="dimmed">
            And {formatted(more, "count")} more{shown < grid.rows.length ? "." : " in the download."}
          </Text>
          {shown < grid.rows.length && (
            <Button variant="subtle" size="compact-sm" onClick={() => setShown(shown + 100)}>
              Show more
            </Button>
          )}
        </Group>
      )}
    </div>
  );
}
