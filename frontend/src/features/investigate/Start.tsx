import { Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { DatasetPicker } from "@/shared/data/DatasetPicker";
import { FileDrop } from "@/shared/data/FileDrop";
import { useUpload } from "@/shared/data/upload";
import { Page } from "@/shared/Page";
import { useMay } from "@/shared/session/user";
import { Failure } from "@/shared/states";
import { sortFiles } from "./files";
import { Recent } from "./Recent";

export default function Start() {
  return (
    <Page title="Investigate" about="Find which of a line's parameters cause scrap, and what to run instead.">
      {useMay("analyst") && <Begin />}
      <Recent />
    </Page>
  );
}

function Begin() {
  const navigate = useNavigate();
  const [unclear, setUnclear] = useState(false);
  const upload = useUpload();

  async function take(files: File[]) {
    const sorted = sortFiles(files);
    setUnclear(!sorted);
    if (!sorted) return;
    const { dataset, ...companions } = sorted;
    const others = new URLSearchParams();
    for (const [kind, file] of Object.entries(companions)) others.set(kind, String((await upload.send({ file })).id));
    upload.start({ file: dataset }, ({ id }) => navigate({ pathname: `/investigate/${id}`, search: String(others) }));
  }

  return (
    <Stack gap="sm">
      {/* A failed upload shows in the zone. */}
      <FileDrop title="Drop a file of production data" upload={upload} onFiles={(files) => take(files).catch(() => {})}>
        A row per unit with its readings and its test result, as CSV, Excel or Parquet. A long log works too: drop it
        together with its file of grades.
      </FileDrop>
      {unclear && (
        <Failure error="It is not clear which of these files is which. Drop the readings alone; the next screen takes a file of grades and a parameter catalogue." />
      )}
      <Group justify="center" gap="sm">
        <Text size="sm" c="dimmed">
          or go on with
        </Text>
        <DatasetPicker
          aria-label="An earlier dataset"
          placeholder="an earlier dataset"
          w={320}
          uploads={false}
          value={null}
          onChange={(id) => navigate(`/investigate/${id}`)}
        />
      </Group>
    </Stack>
  );
}
