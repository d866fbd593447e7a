import {
  Avatar,
  Box,
  Group,
  Menu,
  Modal,
  PasswordInput,
  Text,
  UnstyledButton,
  useComputedColorScheme,
  useMantineColorScheme,
  VisuallyHidden,
} from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { BookOpen, KeyRound, LockKeyhole, LogOut, Moon, Sun } from "lucide-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { words } from "@/shared/format";
import { useUser } from "@/shared/session/user";
import { NewPassword } from "./NewPassword";

export function AccountMenu() {
  const user = useUser();
  const dark = useComputedColorScheme() === "dark";
  const { toggleColorScheme } = useMantineColorScheme();
  const [changing, { open, close }] = useDisclosure();
  const signOut = api.useMutation("delete", "/api/session", { onSuccess: () => location.assign("/") });
  return (
    <>
      <Menu position="top-start" width={200} shadow="md">
        <Menu.Target>
          <UnstyledButton w="100%" p={6}>
            <VisuallyHidden>Account: </VisuallyHidden>
            <Group gap={8} wrap="nowrap">
              <Avatar name={user.name} color="steel" size={32} aria-hidden />
              <Box miw={0}>
                <Text size="sm" fw={600} truncate>
                  {user.name}
                </Text>
                <Text size="xs" c="dimmed">
                  {words(user.role)}
                </Text>
              </Box>
            </Group>
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={dark ? <Sun size={16} /> : <Moon size={16} />} onClick={toggleColorScheme}>
            {dark ? "Light theme" : "Dark theme"}
          </Menu.Item>
          <Menu.Item leftSection={<LockKeyhole size={16} />} onClick={open}>
            Change password
          </Menu.Item>
          <Menu.Item leftSection={<KeyRound size={16} />} component={Link} to="/admin/tokens">
            API tokens
          </Menu.Item>
          <Menu.Item leftSection={<BookOpen size={16} />} component="a" href="/api/docs" target="_blank">
            API reference
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item leftSection={<LogOut size={16} />} onClick={() => signOut.mutate({})}>
            Sign out
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <Modal opened={changing} onClose={close} title="Change password">
        <ChangePassword onDone={close} />
      </Modal>
    </>
  );
}

function ChangePassword({ onDone }: { onDone: () => void }) {
  const [current, setCurrent] = useInputState("");
  const { mutate, error, isPending } = api.useMutation("put", "/api/password", {
    onSuccess() {
      notifications.show({ message: "Your password is changed, and your other sign-ins have ended." });
      onDone();
    },
    meta: { showsError: true },
  });
  return (
    <NewPassword onSubmit={(password) => mutate({ body: { current, password } })} {...{ error, isPending }}>
      <PasswordInput
        label="Current password"
        autoComplete="current-password"
        value={current}
        onChange={setCurrent}
        data-autofocus
      />
    </NewPassword>
  );
}
