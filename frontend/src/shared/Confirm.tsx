import { Button, Group, Modal, Text } from "@mantine/core";
import type { ReactNode } from "react";

type Props = { title: string; verb: string; children: ReactNode; onConfirm: () => void; onClose: () => void };

/** Asks before a step that cannot be undone. Render it only while asking. */
export function Confirm({ title, verb, children, onConfirm, onClose }: Props) {
  return (
    <Modal opened title={title} onClose={onClose}>
      <Text size="sm">{children}</Text>
      <Group justify="flex-end" mt="lg" gap="xs">
        <Button variant="default" onClick={onClose} data-autofocus>
          Back
        </Button>
        <Button
          color="red"
          onClick={() => {
            onConfirm();
            onClose();
          }}
        >
          {verb}
        </Button>
      </Group>
    </Modal>
  );
}
