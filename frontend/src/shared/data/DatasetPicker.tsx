import { ActionIcon, FileButton, Group, Select, type SelectProps, Stack, Text, Tooltip } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { api, messageOf } from "@/api/client";
import { when } from "@/shared/format";
import { useMay } from "@/shared/session/user";
import { datasetName } from "./names";
import { UploadProgress } from "./UploadProgress";
import { useDataset, useUpload } from "./upload";

type Looks = "id" | "label" | "aria-label" | "description" | "placeholder" | "error" | "required" | "disabled";
type Props = Pick<SelectProps, Looks | "clearable" | "w"> & {
  value: number | null;
  onChange: (id: number | null) => void;
  /** The line that a file uploaded here belongs to. */
  line?: string;
  uploads?: boolean;
};

/** Chooses an earlier dataset, or uploads a new one. */
export function DatasetPicker({ value, onChange, line, w, uploads = true, ...looks }: Props) {
  const upload = useUpload();
  const chosen = useDataset(value);
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(chosen.data && typed === datasetName(chosen.data) ? "" : typed.slice(0, 200), 120);
  const query = { search: search || undefined, limit: 30 };
  const list = api.useQuery("get", "/api/datasets", { params: { query } }, { placeholderData: keepPreviousData });
  const found = list.data?.items ?? [];
  const known = new Map([...found, ...(chosen.data ? [chosen.data] : [])].map((one) => [String(one.id), one]));
  const option = (dataset: (typeof found)[number]) => ({ value: String(dataset.id), label: datasetName(dataset) });
  const uploadButton = useMay("analyst") && uploads && (
    <FileButton
      onChange={(file) => file && upload.start({ file, line }, ({ id }) => onChange(id))}
      key={upload.file?.name}
    >
      {(button) => (
        <Tooltip label="Upload a file">
          <ActionIcon
            variant="default"
            size="input-sm"
            aria-label="Upload a file"
            disabled={looks.disabled}
            {...button}
          >
            <Upload size={16} />
          </ActionIcon>
        </Tooltip>
      )}
    </FileButton>
  );
  return (
    <Stack gap={6} w={w}>
      <Select
        searchable
        allowDeselect={false}
        placeholder="Choose a dataset"
        data={[...known.values()].map(option)}
        filter={() => found.map(option)}
        value={value === null ? null : String(value)}
        onChange={(id) => onChange(id ? Number(id) : null)}
        onSearchChange={setTyped}
        nothingFoundMessage={list.error ? messageOf(list.error) : "No dataset has that name."}
        clearButtonProps={{ "aria-label": "Clear" }}
        renderOption={({ option }) => (
          <div>
            {option.label}
            <Text size="xs" c="dimmed">
              Line {known.get(option.value)?.line} · {when(known.get(option.value)?.created)}
            </Text>
          </div>
        )}
        styles={{ wrapper: { flex: 1 } }}
        inputContainer={(input) => (
          <Group gap={6} wrap="nowrap" align="flex-end">
            {input}
            {uploadButton}
          </Group>
        )}
        {...looks}
        error={looks.error ?? (chosen.error && messageOf(chosen.error))}
      />
      <UploadProgress upload={upload} />
    </Stack>
  );
}
