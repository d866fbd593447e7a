import { CloseButton, Group, Progress, Stack, Text } from "@mantine/core";
import { Failure } from "@/shared/states";
import { fileSize } from "./names";
import type { Upload } from "./upload";

export function UploadProgress({ upload: { file, share, error, cancel } }: { upload: Upload }) {
  if (!file) return error && <Failure error={error} />;
  return (
    <Stack gap={4} w="100%">
      <Group gap="xs" wrap="nowrap">
        <Text size="sm" truncate flex={1} ta="left">
          {file.name}
        </Text>
        <Text size="xs" c="dimmed">
          {fileSize(share * file.size)} of {fileSize(file.size)}
        </Text>
        <CloseButton size="sm" aria-label="Cancel the upload" onClick={cancel} />
      </Group>
      <Progress value={100 * share} animated={share === 1} aria-label="Upload" />
    </Stack>
  );
}
