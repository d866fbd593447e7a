import { Badge, Button, Group, Radio, Select, Stack, Table, TextInput } from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import { useState } from "react";
import { api, refresh, type Schemas } from "@/api/client";
import { Confirm } from "@/shared/Confirm";
import { FormDialog } from "@/shared/FormDialog";
import { when, words } from "@/shared/format";
import { usePaging } from "@/shared/Pager";
import { ROLES, type Role, type User, useUser } from "@/shared/session/user";
import { Listing } from "./Listing";
import { ShownOnce } from "./ShownOnce";

type Invitation = Schemas["Invitation"];

const RIGHTS: Record<Role, string> = {
  viewer: "Reads, explores and downloads.",
  analyst: "Also uploads data, and builds and runs workflows.",
  expert: "Also reviews findings and records actions.",
  admin: "Also manages users, connections and everyone's work.",
};

export function Users() {
  const query = api.useQuery("get", "/api/users", { params: { query: usePaging() } });
  const [inviting, { open, close }] = useDisclosure();
  const [invited, setInvited] = useState<Invitation>();
  return (
    <>
      <Listing
        about="Every user sees all datasets, runs and findings. Users are disabled and never deleted, so that their reviews keep their names."
        add="Invite a user"
        onAdd={open}
        query={query}
        heads={["Name", "Role", "State", "Added", ""]}
      >
        {(user) => <Cells user={user} onLink={setInvited} />}
      </Listing>
      {inviting && <Invite onLink={setInvited} onClose={close} />}
      {invited && (
        <ShownOnce
          title={`Link for ${invited.name}`}
          label="One-time link"
          secret={invited.link}
          onClose={() => setInvited(undefined)}
        >
          Send them this link, which sets their password. It works once, within 48 hours.
        </ShownOnce>
      )}
    </>
  );
}

function Cells({ user, onLink }: { user: User; onLink: (invited: Invitation) => void }) {
  const params = { path: { id: user.id } };
  const isMe = useUser().id === user.id;
  const [asked, setAsked] = useState<Schemas["UserChange"]>();
  const change = api.useMutation("patch", "/api/users/{id}", {
    onSuccess: () => refresh("/api/users", "/api/tokens", "/api/session"),
  });
  const renew = api.useMutation("post", "/api/users/{id}/link", { onSuccess: onLink });
  const apply = (body: Schemas["UserChange"]) => change.mutate({ params, body });
  return (
    <>
      <Table.Td fw={600}>{isMe ? `${user.name} (you)` : user.name}</Table.Td>
      <Table.Td>
        <Select<Role>
          aria-label={`Role of ${user.name}`}
          size="xs"
          w={110}
          data={ROLES.map((role) => ({ value: role, label: words(role) }))}
          value={user.role}
          onChange={(role) => role && role !== user.role && (isMe ? setAsked : apply)({ role })}
        />
      </Table.Td>
      <Table.Td>
        <Badge color={user.disabled ? "gray" : user.has_password ? "teal" : "orange"}>
          {user.disabled ? "Disabled" : user.has_password ? "Active" : "No password yet"}
        </Badge>
      </Table.Td>
      <Table.Td c="dimmed">{when(user.created)}</Table.Td>
      <Table.Td>
        <Group gap="xs" justify="flex-end" wrap="nowrap">
          {!user.disabled && (
            <Button variant="default" size="xs" onClick={() => renew.mutate({ params })}>
              New link
            </Button>
          )}
          <Button
            variant="default"
            size="xs"
            onClick={() => (user.disabled ? apply : setAsked)({ disabled: !user.disabled })}
          >
            {user.disabled ? "Enable" : "Disable"}
          </Button>
        </Group>
        {asked && (
          <Confirm
            title={asked.role ? "Stop being an admin?" : `Disable ${user.name}?`}
            verb={asked.role ? "Change my role" : "Disable"}
            onConfirm={() => apply(asked)}
            onClose={() => setAsked(undefined)}
          >
            {asked.role
              ? "Only another admin can make you one again."
              : "They are signed out, and their tokens and links are revoked for good."}
          </Confirm>
        )}
      </Table.Td>
    </>
  );
}

function Invite({ onLink, onClose }: { onLink: (invited: Invitation) => void; onClose: () => void }) {
  const [name, setName] = useInputState("");
  const [role, setRole] = useState<Role>("viewer");
  const adding = api.useMutation("post", "/api/users", {
    onSuccess(invited) {
      refresh("/api/users");
      onClose();
      onLink(invited);
    },
    meta: { showsError: true },
  });
  return (
    <FormDialog
      title="Invite a user"
      verb="Invite"
      sending={adding}
      disabled={!name.trim()}
      onSubmit={() => adding.mutate({ body: { name: name.trim(), role } })}
      onClose={onClose}
    >
      <TextInput label="Name" description="They sign in with it." value={name} onChange={setName} data-autofocus />
      <Radio.Group<Role> label="Role" value={role} onChange={setRole}>
        <Stack gap="xs" mt={6}>
          {ROLES.map((one) => (
            <Radio key={one} value={one} label={words(one)} description={RIGHTS[one]} />
          ))}
        </Stack>
      </Radio.Group>
    </FormDialog>
  );
}
