import { Button, PasswordInput, Stack } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { Failure } from "@/shared/states";

type Props = { onSubmit: (password: string) => void; error: unknown; isPending: boolean; children?: ReactNode };

export function NewPassword({ onSubmit, error, isPending, children }: Props) {
  const [password, setPassword] = useInputState("");
  const [again, setAgain] = useInputState("");
  const [tried, setTried] = useState(false);
  const shared = { autoComplete: "new-password", required: true, withAsterisk: false, minLength: 12 };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        setTried(true);
        if (password === again) onSubmit(password);
      }}
    >
      <Stack>
        {children}
        <PasswordInput
          label="New password"
          description="12 characters or more"
          value={password}
          onChange={setPassword}
          {...shared}
        />
        <PasswordInput
          label="The same again"
          value={again}
          onChange={setAgain}
          error={tried && password !== again && "The two passwords differ."}
          {...shared}
          minLength={undefined}
        />
        {error ? <Failure error={error} /> : null}
        <Button type="submit" loading={isPending}>
          Set password
        </Button>
      </Stack>
    </form>
  );
}
