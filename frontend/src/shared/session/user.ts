import { createContext, use } from "react";
import type { Schemas } from "@/api/client";

export type User = Schemas["UserReply"];
export type Role = User["role"];

export const ROLES: Role[] = ["viewer", "analyst", "expert", "admin"];
export const UserContext = createContext<User | null>(null);

export function useUser(): User {
  const user = use(UserContext);
  if (!user) throw new Error("This screen needs a signed-in user.");
  return user;
}

/** Whether the user has this role or a higher one. The server checks again. */
export const useMay = (role: Role): boolean => ROLES.indexOf(useUser().role) >= ROLES.indexOf(role);

/** Whether the user may change or delete what this user owns. */
export function useMayChange(owner: string | undefined): boolean {
  const { name, role } = useUser();
  return role === "admin" || (role !== "viewer" && name === owner);
}
