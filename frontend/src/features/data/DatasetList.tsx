import { Button, Card, FileButton, Group, NativeSelect } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { Table2, Upload } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { SearchField } from "@/shared/data/inputs";
import { UploadProgress } from "@/shared/data/UploadProgress";
import { useUpload } from "@/shared/data/upload";
import { Page } from "@/shared/Page";
import { Pager, usePaging } from "@/shared/Pager";
import { useMay } from "@/shared/session/user";
import { Empty, Loaded } from "@/shared/states";
import { DatasetTable } from "./DatasetTable";

export default function DatasetList() {
  const [address, change] = useAddress();
  const navigate = useNavigate();
  const upload = useUpload();
  const [search, line] = ["search", "line"].map((name) => address.get(name) ?? undefined);
  const params = { query: { search, line, ...usePaging() } };
  const list = api.useQuery("get", "/api/datasets", { params }, { placeholderData: keepPreviousData });
  const lines = api.useQuery("get", "/api/datasets/lines").data ?? [];
  const add = useMay("analyst") && (
    <FileButton
      key={upload.file?.name}
      onChange={(file) => file && upload.start({ file, line }, ({ id }) => navigate(`/data/${id}`))}
    >
      {(button) => (
        <Button leftSection={<Upload size={16} />} disabled={!!upload.file} {...button}>
          Upload a file
        </Button>
      )}
    </FileButton>
  );
  return (
    <Page title="Data" about="A file with the name and line of an earlier one becomes its next version." actions={add}>
      <UploadProgress upload={upload} />
      <Group gap="xs">
        <SearchField label="Find a dataset" />
        <NativeSelect
          aria-label="Line"
          maw={280}
          data={[{ value: "", label: "All lines" }, ...new Set([...lines, ...(line ? [line] : [])])]}
          value={line ?? ""}
          onChange={({ target }) => change({ line: target.value, offset: null })}
        />
      </Group>
      <Loaded query={list}>
        {({ items, next_offset }) => (
          <>
            {items.length ? (
              <DatasetTable datasets={items} />
            ) : (
              <Card>
                <Empty icon={Table2} title={search || line ? "No dataset matches" : "No dataset yet"}>
                  Uploaded files are kept here, to explore, compare and investigate.
                </Empty>
              </Card>
            )}
            <Pager next={next_offset} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
