import { Library } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Knowledge",
  icon: Library,
  order: 30,
  routes: [screen("/knowledge", () => import("./Knowledge")), screen("/findings/:id", () => import("./FindingPage"))],
} satisfies Section;
