import { ScanSearch } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Investigate",
  icon: ScanSearch,
  order: 10,
  routes: [
    screen("/", () => import("./Start")),
    screen("/investigate/:dataset", () => import("./Setup")),
    screen("/investigations/:run", () => import("./Investigation")),
  ],
} satisfies Section;
