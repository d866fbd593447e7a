import { Table2 } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Data",
  icon: Table2,
  order: 50,
  routes: [screen("/data", () => import("./DatasetList")), screen("/data/:dataset", () => import("./DatasetPage"))],
} satisfies Section;
