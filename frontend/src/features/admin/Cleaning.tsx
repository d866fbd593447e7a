import { Alert, Button, Card, Group, List, NumberInput, Stack, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { api, refresh } from "@/api/client";
import { Confirm } from "@/shared/Confirm";
import { fileSize } from "@/shared/data/names";
import { counted } from "@/shared/format";

export function Cleaning() {
  const [days, setDays] = useState<string | number>(90);
  const [asking, { open, close }] = useDisclosure();
  const { mutate, data, isPending } = api.useMutation("post", "/api/cleaning", {
    onSuccess: () => refresh("/api/runs"),
  });
  return (
    <Card maw={680}>
      <Stack gap="sm">
        <Title order={2}>Free disk space</Title>
        <Text size="sm">Cleaning removes the results of old and deleted runs, and stray files. It keeps:</Text>
        <List size="sm">
          <List.Item>datasets, and runs with their logs;</List.Item>
          <List.Item>findings with their evidence and reviews;</List.Item>
          <List.Item>results that a newer run shares, and files from the last hour.</List.Item>
        </List>
        <Group align="flex-end" gap="xs">
          <NumberInput
            label="Days of results to keep"
            min={0}
            max={36500}
            allowDecimal={false}
            hideControls
            value={days}
            onChange={setDays}
          />
          <Button onClick={open} loading={isPending} disabled={days === ""}>
            Clean up
          </Button>
        </Group>
        {data && (
          <Alert color="teal">
            {data.files
              ? `Removed ${counted(data.files, "file")}, which frees ${fileSize(data.bytes)}.`
              : "There was nothing to remove."}
          </Alert>
        )}
      </Stack>
      {asking && (
        <Confirm
          title="Clean up?"
          verb="Remove them"
          onConfirm={() => mutate({ body: { days: Number(days) } })}
          onClose={close}
        >
          The results of runs that ended over {counted(Number(days), "day")} ago are removed. To see one again, run it
          again.
        </Confirm>
      )}
    </Card>
  );
}
