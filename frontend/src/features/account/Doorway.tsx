import { Card, Center, Group, Title } from "@mantine/core";
import type { ReactNode } from "react";

/** The frame of the screens that come before signing in. */
export function Doorway({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Center component="main" mih="100vh" bg="var(--sunken)">
      <Card w={400} padding="xl">
        <Group gap="sm" mb="lg">
          <img src="/logo.svg" alt="" width={30} height={30} />
          <Title order={1} fz={19}>
            {title}
          </Title>
        </Group>
        {children}
      </Card>
    </Center>
  );
}
