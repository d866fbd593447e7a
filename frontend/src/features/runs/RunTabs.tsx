import { Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useLocation, useNavigate } from "react-router";

export function RunTabs({ children }: { children: ReactNode }) {
  const { pathname } = useLocation();
  const navigate = useNavigate();
  return (
    <Tabs value={pathname} onChange={(path) => path && navigate(path)} activateTabWithKeyboard={false}>
      <Tabs.List mb="md">
        <Tabs.Tab value="/runs">All runs</Tabs.Tab>
        <Tabs.Tab value="/schedules">Schedules</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value={pathname}>{children}</Tabs.Panel>
    </Tabs>
  );
}
