import { Anchor, Button, Group, Stack, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, Library, Search } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { useAddress } from "@/shared/address";
import { KindBadge, StatusBadge } from "@/shared/findings/Badges";
import { Filter, NameFilter, RunFilter } from "@/shared/findings/Filter";
import { FROM_THE_TOP, useFilters } from "@/shared/findings/filters";
import { type Finding, KINDS, optionsOf, STATUSES } from "@/shared/findings/terms";
import { counted } from "@/shared/format";
import { PagedTable } from "@/shared/PagedTable";
import { PAGE_SIZE, usePaging } from "@/shared/Pager";
import { Empty } from "@/shared/states";

const HEADS = ["Finding", "Kind", "Status", "Equipment", "Line", "Datasets"];
const FOLDED = "folded_offset";

export function Findings() {
  const [address, change] = useAddress();
  const filters = useFilters();
  const [text] = useDebouncedValue(filters.text, 200);
  // Whoever asks for the rejected ones gets them unfolded.
  const folds = filters.status !== "rejected";
  const options = { placeholderData: keepPreviousData };
  const asked = { ...filters, text };
  const query = { ...asked, ...usePaging(), folded: folds ? false : undefined };
  const listed = api.useQuery("get", "/api/findings", { params: { query } }, options);
  const rest = { ...asked, ...usePaging(FOLDED), folded: true };
  const folded = api.useQuery("get", "/api/findings", { params: { query: rest } }, options);
  const rejected = folds && folded.data?.items.length;
  const isUnfolded = address.has(FOLDED);
  const empty = Object.values(filters).some(Boolean) ? (
    <Empty icon={Search} title={rejected ? "Only rejected findings match" : "No finding matches"}>
      {text && "The search looks for whole words, such as oven in oven_temp."}
    </Empty>
  ) : (
    <Empty icon={Library} title={rejected ? "Every finding was rejected" : "No findings yet"}>
      Each investigation adds its findings here.
    </Empty>
  );
  return (
    <Stack gap="sm">
      <SearchField />
      <Group gap="xs" grow>
        <NameFilter name="line" />
        <RunFilter />
        <NameFilter name="equipment" />
        <NameFilter name="parameter" />
        <Filter name="kind" options={optionsOf(KINDS)} />
        <Filter name="status" options={optionsOf(STATUSES)} />
      </Group>
      <PagedTable query={listed} heads={HEADS} empty={empty}>
        {cells}
      </PagedTable>
      {rejected ? (
        <>
          <Button
            variant="subtle"
            w="fit-content"
            leftSection={isUnfolded ? <ChevronDown size={16} /> : <ChevronRight size={16} />}
            aria-expanded={isUnfolded}
            onClick={() => change({ [FOLDED]: isUnfolded ? null : 0 })}
          >
            {rest.offset || folded.data?.next_offset
              ? `Over ${PAGE_SIZE} rejected findings`
              : counted(rejected, "rejected finding")}
          </Button>
          {isUnfolded && (
            <PagedTable query={folded} heads={HEADS} paging={FOLDED}>
              {cells}
            </PagedTable>
          )}
        </>
      ) : null}
    </Stack>
  );
}

function SearchField() {
  const [, change] = useAddress();
  const { text = "" } = useFilters();
  // The address lags behind the keys, so the field has its own text while it is typed in.
  const [typed, setTyped] = useState<string>();
  return (
    <TextInput
      type="search"
      aria-label="Search"
      placeholder="Search parameters, equipment, comments and actions"
      leftSection={<Search size={16} />}
      maxLength={200}
      value={typed ?? text}
      onChange={({ target: { value } }) => {
        setTyped(value);
        change({ text: value, ...FROM_THE_TOP }, { replace: true });
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}

const cells = (finding: Finding) => (
  <>
    <Table.Td w="44%" style={{ overflowWrap: "anywhere" }}>
      <Anchor component={Link} to={`/findings/${finding.id}`} size="sm" fw={600}>
        {finding.text}
      </Anchor>
      <Text size="xs" c="dimmed" lineClamp={1}>
        {finding.evidence}
      </Text>
    </Table.Td>
    <Table.Td>
      <KindBadge kind={finding.kind} />
    </Table.Td>
    <Table.Td>
      <StatusBadge status={finding.status} returned={finding.returned} />
    </Table.Td>
    <Table.Td>
      <Text size="sm" lineClamp={2}>
        {finding.equipment.join(", ") || "–"}
      </Text>
    </Table.Td>
    <Table.Td>{finding.line}</Table.Td>
    <Table.Td>{finding.datasets}</Table.Td>
  </>
);
