import { Table, Text, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, http, refresh, type Schemas } from "@/api/client";
import { FormDialog } from "@/shared/FormDialog";
import { when } from "@/shared/format";
import { PagedTable } from "@/shared/PagedTable";
import { usePaging } from "@/shared/Pager";
import { Empty } from "@/shared/states";
import { useModelPath } from "./model";

type Props = {
  /** The one that will be in service. */
  version: number | null;
  back?: boolean;
  onClose: () => void;
};

export function ServiceDialog({ version, back, onClose }: Props) {
  const [comment, setComment] = useState("");
  const params = { path: useModelPath() };
  const send = useMutation({
    meta: { showsError: true },
    mutationFn: () =>
      back
        ? http.POST("/api/models/{id}/rollback", { params, body: { comment } })
        : http.POST("/api/models/{id}/service", { params, body: { version, comment } }),
    onSuccess: () => refresh("/api/models", "/api/findings").then(onClose),
  });
  const verb = back ? "Roll back" : version ? "Put into service" : "Take out of service";
  return (
    <FormDialog title={verb} verb={verb} sending={send} onSubmit={send.mutate} onClose={onClose}>
      <Text size="sm">
        {version
          ? `From now on, version ${version} scores every unit, and the monitor uses it.`
          : "No version will be in service: requests to score are refused, and the monitor cannot run."}
      </Text>
      <Textarea
        label="Comment"
        description="It is kept with your name and the time."
        maxLength={2000}
        value={comment}
        onChange={({ target }) => setComment(target.value)}
        data-autofocus
      />
    </FormDialog>
  );
}

function inWords({ move, version }: Schemas["DeploymentReply"]): string {
  if (move === "roll_back") return version ? `Rolled back to version ${version}` : "Rolled back: none in service";
  return version ? `Put version ${version} into service` : "Took it out of service";
}

export function ServiceHistory() {
  const params = { path: useModelPath(), query: usePaging() };
  return (
    <PagedTable
      query={api.useQuery("get", "/api/models/{id}/service", { params })}
      heads={["When", "Who", "What", "Comment"]}
      empty={<Empty title="It has not been in service" />}
    >
      {(entry) => (
        <>
          <Table.Td>{when(entry.created)}</Table.Td>
          <Table.Td>{entry.author}</Table.Td>
          <Table.Td>{inWords(entry)}</Table.Td>
          <Table.Td>{entry.comment}</Table.Td>
        </>
      )}
    </PagedTable>
  );
}
