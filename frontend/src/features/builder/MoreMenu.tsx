import { Button, Menu } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { CalendarClock, ChevronDown, Copy, Database, Download, History, Terminal } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, http, refresh } from "@/api/client";
import { useMay } from "@/shared/session/user";
import { runnable } from "@/shared/workflow/document";
import { ScheduleDialog } from "@/shared/workflow/ScheduleDialog";
import { useEditing } from "./editing";
import { RestCall } from "./RestCall";
import { RunDialog } from "./RunDialog";
import { bodyOf, type Saver, type Stored } from "./saver";
import type { Start } from "./useRunning";
import { Versions } from "./Versions";

export function MoreMenu({ saver, stored, start }: { saver: Saver; stored?: Stored; start: Start }) {
  const { draft, mayEdit, change } = useEditing();
  const { document, values } = draft;
  const mayRun = useMay("analyst") && document.nodes.length > 0;
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<"run" | "versions" | "schedule" | "call">();
  const onClose = () => setDialog(undefined);
  const copy = api.useMutation("post", "/api/workflows", { onSuccess: ({ id }) => navigate(`/workflows/${id}`) });
  const publish = useMutation({
    async mutationFn() {
      const { id, revision } = await saver.ensured();
      await http.POST("/api/workflows/{id}/versions", { params: { path: { id } }, body: { revision } });
      await refresh("/api/workflows/{id}/versions");
    },
  });

  function download() {
    const href = URL.createObjectURL(new Blob([JSON.stringify(document, null, 2)], { type: "application/json" }));
    Object.assign(window.document.createElement("a"), {
      href,
      download: `${document.name || "workflow"}.json`,
    }).click();
    URL.revokeObjectURL(href);
  }

  const items = [
    { label: "Run on another dataset", icon: Database, may: mayRun, act: () => setDialog("run") },
    {
      label: "Schedule",
      icon: CalendarClock,
      may: mayRun && mayEdit,
      // A schedule runs versions, never a draft.
      act: () => publish.mutate(undefined, { onSuccess: () => setDialog("schedule") }),
    },
    { label: "Copy as REST call", icon: Terminal, may: mayRun, act: () => setDialog("call") },
    { label: "Versions", icon: History, may: mayEdit || !!stored, act: () => setDialog("versions") },
    {
      label: "Save a copy",
      icon: Copy,
      may: mayRun,
      act: () => copy.mutate({ body: bodyOf({ document: { ...document, name: `${document.name} (copy)` }, values }) }),
    },
    { label: "Export", icon: Download, may: true, act: download },
  ];
  return (
    <>
      <Menu position="bottom-end" shadow="md">
        <Menu.Target>
          <Button variant="default" size="xs" rightSection={<ChevronDown size={14} />}>
            More
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {items
            .filter(({ may }) => may)
            .map(({ label, icon: Icon, act }) => (
              <Menu.Item key={label} leftSection={<Icon size={15} />} onClick={act}>
                {label}
              </Menu.Item>
            ))}
        </Menu.Dropdown>
      </Menu>
      {dialog === "run" && (
        <RunDialog
          {...{ draft, onClose }}
          submission={{ workflow: runnable(document), draft_of: stored?.id }}
          onRun={
            mayEdit
              ? (chosen) => {
                  change({ kind: "values", values: chosen });
                  start.mutate({ draft: { document, values: chosen } });
                  onClose();
                }
              : undefined
          }
        />
      )}
      {dialog === "versions" && <Versions workflow={stored?.id} {...{ publish, onClose }} />}
      {dialog === "schedule" && (
        <ScheduleDialog submission={{ workflow: stored?.id, inputs: values }} onClose={onClose} />
      )}
      {dialog === "call" && (
        <RestCall submission={{ workflow: runnable(document), inputs: values }} onClose={onClose} />
      )}
    </>
  );
}
