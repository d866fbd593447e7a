import { Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import classes from "./form.module.css";

type Props = { title: string; about?: ReactNode; startsOpen?: boolean; children: ReactNode };

/** Draws what it holds only while it is open. */
export function Fold({ title, about, startsOpen = false, children }: Props) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)} className={classes.fold}>
      <summary>{title}</summary>
      {open && (
        <Stack gap="sm">
          {about && (
            <Text size="xs" c="dimmed">
              {about}
            </Text>
          )}
          {children}
        </Stack>
      )}
    </details>
  );
}
