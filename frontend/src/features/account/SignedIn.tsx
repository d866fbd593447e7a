import { Modal, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useConnection } from "@/api/connection";
import { UserContext } from "@/shared/session/user";
import { Loaded } from "@/shared/states";
import { Doorway } from "./Doorway";
import { SignInForm } from "./SignInForm";
import { session } from "./session";

/** When a sign-in expires the screen stays mounted behind the form, so that nothing typed is lost. */
export function SignedIn({ children }: { children: ReactNode }) {
  const { signedOut } = useConnection();
  const query = useQuery({ ...session, retry: false, staleTime: 60_000 });
  if (signedOut && !query.data) {
    return (
      <Doorway title="Sign in to Yieldminer">
        <SignInForm />
      </Doorway>
    );
  }
  return (
    <Loaded query={query}>
      {(user) => (
        <UserContext value={user}>
          {children}
          <Modal opened={signedOut} onClose={() => {}} withCloseButton={false} zIndex={500} title="Sign in again">
            <Text size="sm" mb="md">
              Your sign-in has ended. Your work on this screen is kept.
            </Text>
            <SignInForm known={user.name} />
          </Modal>
        </UserContext>
      )}
    </Loaded>
  );
}
