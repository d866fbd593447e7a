import { Server } from "lucide-react";
import { type Section, screen } from "@/shared/section";

export default {
  label: "Cluster",
  icon: Server,
  order: 80,
  routes: [screen("/cluster", () => import("./ClusterScreen"))],
} satisfies Section;
