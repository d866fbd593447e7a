import { keepPreviousData } from "@tanstack/react-query";
import { api, type Schemas } from "@/api/client";

export type Plan = Schemas["Plan"];
export type Roles = Schemas["Roles"];

/** What an investigation would take as outcome and roles. The last answer stays while the next is on its way. */
export const usePlan = (id: number, body: Schemas["PlanQuery"]) =>
  api.useQuery(
    "post",
    "/api/datasets/{id}/plan",
    { params: { path: { id } }, body },
    { placeholderData: keepPreviousData },
  );

export const ROLE_NAMES: Record<string, string> = {
  target: "Outcome",
  unit: "Unit id",
  lot: "Lot",
  time: "Time",
  product: "Product",
  defect: "Defect code",
  parameter: "Parameter",
  ignored: "Left out",
};
