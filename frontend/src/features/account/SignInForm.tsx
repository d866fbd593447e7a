import { Button, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useEffect } from "react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { Failure } from "@/shared/states";
import { signedIn } from "./session";

export function SignInForm({ known = "" }: { known?: string }) {
  const [name, setName] = useInputState(known);
  const [password, setPassword] = useInputState("");
  const navigate = useNavigate();
  const { mutate, error, isPending } = api.useMutation("post", "/api/session", {
    onSuccess: signedIn,
    meta: { showsError: true },
  });

  // The link that `yieldminer demo` prints holds the password of its throwaway user.
  useEffect(() => {
    const password = new URLSearchParams(location.hash.slice(1)).get("demo");
    if (!password) return;
    navigate(location.pathname + location.search, { replace: true });
    mutate({ body: { name: "demo", password } });
  }, [mutate, navigate]);

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate({ body: { name, password } });
      }}
    >
      <Stack>
        <TextInput label="Name" autoComplete="username" value={name} onChange={setName} autoFocus={!known} />
        <PasswordInput
          label="Password"
          autoComplete="current-password"
          value={password}
          onChange={setPassword}
          data-autofocus
        />
        {error && <Failure error={error} />}
        <Button type="submit" loading={isPending} disabled={!name || !password}>
          Sign in
        </Button>
        <Text size="xs" c="dimmed">
          No password yet, or forgotten? An admin can send you a link to set one.
        </Text>
      </Stack>
    </form>
  );
}
