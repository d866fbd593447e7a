import { Button, NumberInput, Table, TextInput } from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { api, refresh, type Schemas } from "@/api/client";
import { Confirm } from "@/shared/Confirm";
import { FormDialog } from "@/shared/FormDialog";
import { when } from "@/shared/format";
import { usePaging } from "@/shared/Pager";
import { Empty } from "@/shared/states";
import { Listing } from "./Listing";
import { ShownOnce } from "./ShownOnce";

export function Tokens() {
  const query = api.useQuery("get", "/api/tokens", { params: { query: usePaging() } });
  const [creating, { open, close }] = useDisclosure();
  const [secret, setSecret] = useState("");
  const [doomed, setDoomed] = useState<Schemas["TokenReply"]>();
  const revoke = api.useMutation("delete", "/api/tokens/{id}", { onSuccess: () => refresh("/api/tokens") });
  return (
    <>
      <Listing
        about="A token lets a script or another system use the API, with its user's role."
        add="New token"
        onAdd={open}
        query={query}
        heads={["Name", "User", "Created", "Expires", ""]}
        empty={<Empty icon={KeyRound} title="No tokens yet" />}
      >
        {(token) => (
          <>
            <Table.Td fw={600}>{token.name}</Table.Td>
            <Table.Td>{token.user}</Table.Td>
            <Table.Td c="dimmed">{when(token.created)}</Table.Td>
            <Table.Td c="dimmed">{token.expires ? when(token.expires) : "Never"}</Table.Td>
            <Table.Td ta="right">
              <Button variant="default" size="xs" onClick={() => setDoomed(token)}>
                Revoke
              </Button>
            </Table.Td>
          </>
        )}
      </Listing>
      {creating && <NewToken onIssued={setSecret} onClose={close} />}
      {secret && (
        <ShownOnce title="Your new token" label="Token" secret={secret} onClose={() => setSecret("")}>
          Send it with each call, in the header “Authorization: Bearer TOKEN”.
        </ShownOnce>
      )}
      {doomed && (
        <Confirm
          title={`Revoke ${doomed.name}?`}
          verb="Revoke"
          onConfirm={() => revoke.mutate({ params: { path: { id: doomed.id } } })}
          onClose={() => setDoomed(undefined)}
        >
          Whatever uses this token stops working at once.
        </Confirm>
      )}
    </>
  );
}

function NewToken({ onIssued, onClose }: { onIssued: (secret: string) => void; onClose: () => void }) {
  const [name, setName] = useInputState("");
  const [days, setDays] = useState<string | number>("");
  const creating = api.useMutation("post", "/api/tokens", {
    onSuccess({ token }) {
      refresh("/api/tokens");
      onClose();
      onIssued(token);
    },
    meta: { showsError: true },
  });
  return (
    <FormDialog
      title="New token"
      verb="Create"
      sending={creating}
      disabled={!name.trim()}
      onSubmit={() => creating.mutate({ body: { name: name.trim(), days: days === "" ? null : Number(days) } })}
      onClose={onClose}
    >
      <TextInput label="Name" description="What will use it." value={name} onChange={setName} data-autofocus />
      <NumberInput
        label="Days until it expires"
        placeholder="Never"
        min={1}
        max={3650}
        allowDecimal={false}
        hideControls
        value={days}
        onChange={setDays}
      />
    </FormDialog>
  );
}
