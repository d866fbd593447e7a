import { api, http } from "@/api/client";
import type { ColumnSource } from "@/shared/data/columns";

/** The table that a rule is measured on: a dataset, or else the latest that gave the finding. */
export type OnData = { id: number; dataset?: number };

export const ruleColumns = ({ id, dataset }: OnData): ColumnSource => ({
  key: ["rule columns", id, dataset],
  async find(search, limit) {
    const params = { path: { id }, query: { dataset, search, limit } };
    return (await http.GET("/api/findings/{id}/columns", { params })).data ?? { total: 0, items: [] };
  },
});

export const columnQuery = ({ id, dataset }: OnData, search: string) =>
  api.queryOptions("get", "/api/findings/{id}/columns", {
    params: { path: { id }, query: { dataset, search, limit: 1 } },
  });
