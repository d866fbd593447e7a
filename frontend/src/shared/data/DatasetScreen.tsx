import type { ReactNode } from "react";
import { useParams } from "react-router";
import { Page } from "@/shared/Page";
import { Loaded } from "@/shared/states";
import { type Dataset, useDataset } from "./upload";

/** A screen about the dataset that the address names. Another dataset starts it afresh. */
export function DatasetScreen({ children }: { children: (dataset: Dataset) => ReactNode }) {
  const query = useDataset(Number(useParams().dataset));
  if (query.data) return <div key={query.data.id}>{children(query.data)}</div>;
  return (
    <Page title="Dataset" parent={{ label: "Data", to: "/data" }}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}
