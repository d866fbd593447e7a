import { MultiSelect, Stack, Title } from "@mantine/core";
import { useState } from "react";
import { words } from "@/shared/format";
import type { StepType } from "@/shared/workflow/catalogue";
import { useEditing } from "./editing";
import { Wiring, wantedBy } from "./links";

/** The links to a step, for those who do not drag. */
export function PortFields({ step: to, type }: { step: string; type: StepType }) {
  const { draft, catalogue, labels, mayEdit, change } = useEditing();
  const [refused, setRefused] = useState<{ port: string; why?: string }>();
  const wiring = new Wiring(draft.document, catalogue);
  return (
    <Stack gap="sm" mt="xs">
      <Title order={3}>Comes after</Title>
      {type.ports.map((port) => {
        const links = wiring.arriving(to, port.name);
        const linked = [...new Set(links.map(({ from }) => from))];
        const suitable = draft.document.nodes.filter(({ id, type }) => {
          const { passes_on, output = "" } = catalogue.get(type) ?? {};
          return linked.includes(id) || (id !== to && (passes_on || port.accepts.includes(output)));
        });
        return (
          <MultiSelect
            key={port.name}
            label={words(port.name)}
            description={`Takes ${wantedBy(port)}${port.many ? ", from any number of steps" : ""}.`}
            withAsterisk={!port.optional}
            searchable
            selectFirstOptionOnChange
            limit={50}
            nothingFoundMessage="No step gives that."
            disabled={!mayEdit}
            error={refused?.port === port.name && refused.why}
            data={suitable.map(({ id }) => ({ value: id, label: labels.get(id) ?? id }))}
            value={linked}
            onChange={(chosen) => {
              const from = chosen.find((id) => !linked.includes(id));
              const link = from === undefined ? undefined : { from, to, port: port.name };
              setRefused({ port: port.name, why: link && wiring.refusal(link) });
              change(
                link
                  ? { kind: "link", link }
                  : { kind: "remove", links: links.filter((old) => !chosen.includes(old.from)) },
              );
            }}
          />
        );
      })}
    </Stack>
  );
}
