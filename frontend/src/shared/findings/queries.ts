import { api } from "@/api/client";

export const findingQuery = (id: number) => api.queryOptions("get", "/api/findings/{id}", { params: { path: { id } } });

/** An entry of a history never changes. */
export const evidenceQuery = (id: number, evidence: number) =>
  api.queryOptions(
    "get",
    "/api/findings/{id}/view",
    { params: { path: { id }, query: { evidence } } },
    { staleTime: "static" },
  );
