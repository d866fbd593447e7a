import { History } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Runs",
  icon: History,
  order: 60,
  routes: [
    screen("/runs", () => import("./RunList")),
    screen("/runs/:id", () => import("./RunPage")),
    screen("/schedules", () => import("./ScheduleList")),
  ],
} satisfies Section;
