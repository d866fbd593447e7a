import { Button, Group, Modal, type ModalProps, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { Failure } from "./states";

type Props = Pick<ModalProps, "title" | "size" | "onClose"> & {
  verb: string;
  /** The mutation that it starts, made with `meta: { showsError: true }`. */
  sending: { error: unknown; isPending: boolean };
  disabled?: boolean;
  onSubmit: () => void;
  children: ReactNode;
};

/** A form that stays open, with what was typed, if the server refuses it. Render it only while it is open. */
export function FormDialog({ verb, sending, disabled, onSubmit, children, ...modal }: Props) {
  return (
    <Modal opened closeOnClickOutside={false} {...modal}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <Stack>
          {children}
          {sending.error ? <Failure error={sending.error} /> : null}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={modal.onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={sending.isPending} disabled={disabled}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
