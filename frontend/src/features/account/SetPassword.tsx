import { useLocation, useNavigate } from "react-router";
import { api } from "@/api/client";
import { Doorway } from "./Doorway";
import { NewPassword } from "./NewPassword";
import { signedIn } from "./session";

/** The screen behind a one-time link. */
export function SetPassword() {
  const secret = useLocation().hash.slice(1);
  const navigate = useNavigate();
  const { mutate, error, isPending } = api.useMutation("post", "/api/password", {
    onSuccess(user) {
      signedIn(user);
      navigate("/", { replace: true });
    },
    meta: { showsError: true },
  });
  return (
    <Doorway title="Set your password">
      <NewPassword onSubmit={(password) => mutate({ body: { secret, password } })} {...{ error, isPending }} />
    </Doorway>
  );
}
