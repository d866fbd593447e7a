import { Drawer, Group, NativeSelect, SegmentedControl, Stack, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { DownloadMenu } from "@/shared/DownloadMenu";
import { counted } from "@/shared/format";
import { Empty, Loaded } from "@/shared/states";
import { Parts } from "@/shared/view/Parts";

const GROUPS = { day: ["day", "days"], run: ["run of units", "runs of units"], lot: ["lot", "lots"] } as const;

/** The lots or units that a cause applies to: the ones to hold or check. */
export function Affected({ run }: { run: number }) {
  const [address, change] = useAddress();
  const rule = Number(address.get("affected"));
  return (
    <Drawer
      opened={rule > 0}
      onClose={() => change({ affected: null, by: null })}
      position="right"
      size={980}
      title="Affected lots"
    >
      {rule > 0 && <Listed run={run} rule={rule} by={address.get("by") === "unit" ? "unit" : "lot"} />}
    </Drawer>
  );
}

function Listed({ run, rule, by }: { run: number; rule: number; by: "lot" | "unit" }) {
  const [, change] = useAddress();
  const params = { path: { id: run }, query: { rule, by } };
  const options = { staleTime: Infinity, placeholderData: keepPreviousData };
  const query = api.useQuery("get", "/api/runs/{id}/affected", { params }, options);
  return (
    <Loaded query={query}>
      {({ rules, parts, total, stand_in }) => {
        const chosen = rules[rule - 1];
        if (!chosen) return <Empty title="No lot is affected">The search found no cause and no suspect.</Empty>;
        const causes = rules.filter(({ established }) => established).length;
        const [group, groups] = GROUPS[stand_in ?? "lot"];
        const within = by === "lot" ? ` in ${counted(total, group, groups)}` : "";
        return (
          <Stack gap="sm">
            <Group gap="xs" wrap="nowrap">
              <NativeSelect
                aria-label="Cause or suspect"
                flex={1}
                data={rules.map(({ rule, established }, place) => ({
                  value: String(place + 1),
                  label: `${established ? `Cause ${place + 1}` : `Suspect ${place + 1 - causes}`}: ${rule}`,
                }))}
                value={rule}
                onChange={({ target }) => change({ affected: target.value }, { replace: true })}
              />
              <SegmentedControl
                aria-label="List by"
                data={[
                  { value: "lot", label: `By ${group}` },
                  { value: "unit", label: "By unit" },
                ]}
                value={by}
                onChange={(by) => change({ by }, { replace: true })}
              />
              <DownloadMenu size="sm" href={`/api/runs/${run}/affected/download?rule=${rule}&by=${by}`} />
            </Group>
            <Text size="sm" role="status" opacity={query.isPlaceholderData ? 0 : 1}>
              The rule applies to {counted(chosen.units, "unit")}
              {within}.{!chosen.established && " It is a suspect: worth a look, but not established."}
              {stand_in && by === "lot" && ` The data names no lots, so ${groups} are listed.`}
            </Text>
            <Parts key={`${rule} ${by}`} parts={parts} />
          </Stack>
        );
      }}
    </Loaded>
  );
}
