import { Button, Group, Modal, Text, Textarea } from "@mantine/core";
import { useCopying } from "@/shared/copying";

type Props = { title: string; label: string; secret: string; children: string; onClose: () => void };

export function ShownOnce({ title, label, secret, children, onClose }: Props) {
  const { field, copied, copy } = useCopying();
  return (
    <Modal opened title={title} size="lg" onClose={onClose} closeOnClickOutside={false}>
      <Text size="sm" mb="sm">
        {children} It is shown only now.
      </Text>
      <Textarea
        ref={field}
        aria-label={label}
        value={secret}
        readOnly
        onFocus={(event) => event.target.select()}
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", wordBreak: "break-all" } }}
        data-autofocus
      />
      <Group justify="flex-end" mt="md" gap="xs">
        <Button variant="default" onClick={onClose}>
          Done
        </Button>
        <Button onClick={copy}>{copied ? "Copied" : "Copy"}</Button>
      </Group>
    </Modal>
  );
}
