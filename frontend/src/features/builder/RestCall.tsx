import { Anchor, Button, Modal, Stack, Text, Textarea } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useCopying } from "@/shared/copying";
import { commandFor } from "./command";

export function RestCall({ submission, onClose }: { submission: Schemas["Submission"]; onClose: () => void }) {
  const { field, copied, copy } = useCopying();
  return (
    <Modal opened size="xl" title="Copy as REST call" onClose={onClose}>
      <Stack gap="sm">
        <Text size="sm">
          This starts the same run from a shell such as bash. Set YIELDMINER_TOKEN to{" "}
          <Anchor component={Link} to="/admin/tokens" inherit underline="always">
            a token of yours
          </Anchor>{" "}
          first.
        </Text>
        <Textarea
          ref={field}
          aria-label="Command"
          readOnly
          rows={16}
          styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } }}
          value={commandFor(location.origin, submission)}
        />
        <Button ml="auto" onClick={copy} data-autofocus>
          {copied ? "Copied" : "Copy"}
        </Button>
      </Stack>
    </Modal>
  );
}
