import { Settings } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Admin",
  icon: Settings,
  order: 90,
  role: "admin",
  routes: ["/admin", "/admin/:tab"].map((path) => screen(path, () => import("./Admin"))),
} satisfies Section;
