import { ClipboardCheck } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Review",
  icon: ClipboardCheck,
  order: 20,
  routes: [screen("/review", () => import("./Review"))],
} satisfies Section;
