import { Workflow } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Workflows",
  icon: Workflow,
  order: 40,
  routes: [screen("/workflows", () => import("./Workflows")), screen("/workflows/:id", () => import("./Builder"))],
} satisfies Section;
