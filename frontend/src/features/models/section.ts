import { Radar } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Models",
  icon: Radar,
  order: 70,
  routes: [screen("/models", () => import("./ModelList")), screen("/models/:id", () => import("./ModelPage"))],
} satisfies Section;
