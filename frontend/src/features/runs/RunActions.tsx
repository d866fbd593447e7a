import { ActionIcon, Button, Tooltip } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Ban, Download, RotateCcw, Trash2, Workflow } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { api, refresh } from "@/api/client";
import { Confirm } from "@/shared/Confirm";
import { isActive, type Run } from "@/shared/runs/run";
import { useMay, useMayChange } from "@/shared/session/user";

export function RunActions({ run }: { run: Run }) {
  const navigate = useNavigate();
  const [mayRun, mayChange] = [useMay("analyst"), useMayChange(run.owner)];
  const [asking, { open, close }] = useDisclosure();
  const request = { params: { path: { id: run.id } } };
  const cancel = api.useMutation("post", "/api/runs/{id}/cancel");
  const retry = api.useMutation("post", "/api/runs/{id}/retry", { onSuccess: ({ id }) => navigate(`/runs/${id}`) });
  const remove = api.useMutation("delete", "/api/runs/{id}", {
    async onSuccess() {
      await navigate("/runs");
      refresh("/api/runs", "/api/findings");
    },
  });
  const isCancelling = !cancel.isError && cancel.variables?.params.path.id === run.id;
  return (
    <>
      {mayRun && (
        <Button
          variant="default"
          leftSection={<Workflow size={16} />}
          component={Link}
          to={`/workflows/new?run=${run.id}`}
        >
          Open as workflow
        </Button>
      )}
      {run.state === "succeeded" && (
        <Button
          leftSection={<Download size={16} />}
          component="a"
          href={`/api/runs/${run.id}/report`}
          download={`run-${run.id}.html`}
        >
          Download report
        </Button>
      )}
      {mayRun && (run.state === "failed" || run.state === "cancelled") && (
        <Tooltip label="Starts a new run, which keeps the results of the finished steps.">
          <Button leftSection={<RotateCcw size={16} />} loading={retry.isPending} onClick={() => retry.mutate(request)}>
            Retry
          </Button>
        </Tooltip>
      )}
      {mayChange &&
        (isActive(run) ? (
          <Button
            variant="default"
            leftSection={<Ban size={16} />}
            loading={isCancelling}
            onClick={() => cancel.mutate(request)}
          >
            Cancel run
          </Button>
        ) : (
          <ActionIcon variant="default" size={36} aria-label="Delete run" title="Delete run" onClick={open}>
            <Trash2 size={16} />
          </ActionIcon>
        ))}
      {asking && (
        <Confirm title={`Delete run ${run.id}?`} verb="Delete" onConfirm={() => remove.mutate(request)} onClose={close}>
          Its results and log are removed. Reviewed findings stay, with their evidence.
        </Confirm>
      )}
    </>
  );
}
