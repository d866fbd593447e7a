import { Tabs } from "@mantine/core";
import type { ComponentType } from "react";
import { words } from "./format";

type Props = { panels: Record<string, ComponentType>; open: string; onOpen: (name: string | null) => void };

/** Tabs, each titled by its name. Only the open one is mounted. */
export function Panels({ panels, open, onOpen }: Props) {
  return (
    <Tabs value={open} onChange={onOpen} keepMounted={false}>
      <Tabs.List>
        {Object.keys(panels).map((name) => (
          <Tabs.Tab key={name} value={name}>
            {words(name)}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {Object.entries(panels).map(([name, Panel]) => (
        <Tabs.Panel key={name} value={name} pt="md">
          <Panel />
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
