import { Alert, CloseButton, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./builder.module.css";

type Props = { title: string; label: string; problems: string[]; onClose: () => void; children: ReactNode };

export function SidePanel({ title, label, problems, onClose, children }: Props) {
  return (
    <Stack component="section" aria-label={label} gap="sm" className={classes.panel}>
      <Group justify="space-between" wrap="nowrap" align="flex-start">
        <Title order={2} miw={0}>
          {title}
        </Title>
        <CloseButton aria-label="Close the panel" onClick={onClose} />
      </Group>
      {problems.length > 0 && (
        <Alert color="red" p="xs">
          {[...new Set(problems)].map((problem) => (
            <Text key={problem} size="xs">
              {problem}
            </Text>
          ))}
        </Alert>
      )}
      {children}
    </Stack>
  );
}
