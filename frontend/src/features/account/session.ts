import { api, queryClient } from "@/api/client";
import { connection } from "@/api/connection";
import type { User } from "@/shared/session/user";

export const session = api.queryOptions("get", "/api/session");

export function signedIn(user: User) {
  const before = queryClient.getQueryData<User>(session.queryKey);
  // Another person must not find the last one's screen.
  if (before && before.id !== user.id) return location.reload();
  queryClient.setQueryData(session.queryKey, user);
  connection.signedIn();
}
