import { Anchor, Box, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

type Props = {
  title: string;
  about?: ReactNode;
  /** The list that this page belongs to. */
  parent?: { label: string; to: string };
  actions?: ReactNode;
  /** Takes the window's whole width, for grids. */
  wide?: boolean;
  children: ReactNode;
};

export function Page({ title, about, parent, actions, wide, children }: Props) {
  return (
    <Stack gap="lg" px="xl" py="lg" mx="auto" maw={wide ? undefined : 1240}>
      <title>{`${title} · Yieldminer`}</title>
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <Box miw={0}>
          {parent && (
            <Anchor component={Link} to={parent.to} size="sm">
              {parent.label}
            </Anchor>
          )}
          <Title order={1}>{title}</Title>
          {about && (
            <Text component="div" c="dimmed" size="sm" mt={2}>
              {about}
            </Text>
          )}
        </Box>
        <Group gap="xs" wrap="nowrap" flex="none">
          {actions}
        </Group>
      </Group>
      {children}
    </Stack>
  );
}
