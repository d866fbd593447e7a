import { http, type Schemas } from "@/api/client";

export type ColumnType = Schemas["ColumnHead"]["type"];
export const COLUMN_TYPES: ColumnType[] = ["number", "category", "time", "identifier"];

/** Where a picker looks for columns. */
export type ColumnSource = {
  /** A query key: it changes whenever the columns may have. */
  key: readonly unknown[];
  /** The first `limit` columns whose names hold `search`, and how many there are in all. */
  find: (search: string, limit: number) => Promise<Schemas["Columns"]>;
};

export const datasetColumns = (id: number, types?: ColumnType[]): ColumnSource => ({
  key: ["get", "/api/datasets/{id}/columns", id, types],
  async find(search, column_limit) {
    const query = { search, column_limit, column_type: types, limit: 1 };
    const { data } = await http.GET("/api/datasets/{id}/preview", { params: { path: { id }, query } });
    return data?.columns ?? { total: 0, items: [] };
  },
});
