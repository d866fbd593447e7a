import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FileSpreadsheet, FileText } from "lucide-react";
import type { ReactNode } from "react";
import { http } from "@/api/client";
import { useFilters } from "@/shared/findings/filters";

/** All that the filters match, on every page. */
export function Export() {
  return (
    <>
      <Download path="/api/findings/export" file="findings.xlsx" icon={<FileSpreadsheet size={16} />}>
        Export to Excel
      </Download>
      <Download path="/api/findings/report" file="findings.html" icon={<FileText size={16} />}>
        Download a report
      </Download>
    </>
  );
}

type Props = { path: "/api/findings/export" | "/api/findings/report"; file: string; icon: ReactNode; children: string };

// Fetched and not linked, so that a refusal, such as of too many findings, is shown as a message.
function Download({ path, file, icon, children }: Props) {
  const query = useFilters();
  const { mutate, isPending } = useMutation({
    async mutationFn() {
      const { data } = await http.GET(path, { params: { query }, parseAs: "blob" });
      const href = URL.createObjectURL(data as Blob);
      Object.assign(document.createElement("a"), { href, download: file }).click();
      URL.revokeObjectURL(href);
    },
  });
  return (
    <Button variant="default" leftSection={icon} loading={isPending} onClick={() => mutate()}>
      {children}
    </Button>
  );
}
