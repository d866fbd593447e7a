import type { Schemas } from "@/api/client";

export type Part = Schemas["View"]["parts"][number];
export type ChartPart = Extract<Part, { type: "chart" }>;
export type GridPart = Extract<Part, { type: "grid" }>;
