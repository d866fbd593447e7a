import type { MethodResponse } from "openapi-react-query";
import type { api } from "@/api/client";

export type Part = MethodResponse<typeof api, "get", "/api/runs/{id}/view">["parts"][number];
export type ChartPart = Extract<Part, { type: "chart" }>;
export type GridPart = Extract<Part, { type: "grid" }>;
