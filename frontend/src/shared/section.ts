import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { RouteObject } from "react-router";
import type { Role } from "./session/user";

/** What a feature's section.ts gives the app: an entry in the menu, and its screens. */
export type Section = {
  label: string;
  icon: LucideIcon;
  /** Its place in the menu. */
  order: number;
  /** The least role that sees it there. */
  role?: Role;
  /** The menu leads to the first. */
  routes: RouteObject[];
};

/** A screen whose code loads when it is first opened. */
export const screen = (path: string, load: () => Promise<{ default: ComponentType }>): RouteObject => ({
  path,
  lazy: async () => ({ Component: (await load()).default }),
});
