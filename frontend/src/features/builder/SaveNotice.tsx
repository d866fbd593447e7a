import { Alert, Button, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEditing } from "./editing";
import { placed } from "./placing";
import { draftOf, loadStored, type Saver, type Saving } from "./saver";

/** Shown while the server will not take the edits. */
export function SaveNotice({ saver, saving: { state, stored, message } }: { saver: Saver; saving: Saving }) {
  const { catalogue, change } = useEditing();
  const fork = useMutation({ mutationFn: () => saver.fork() });
  const load = useMutation({
    mutationFn: loadStored,
    onSuccess(theirs) {
      const draft = placed(draftOf(theirs), catalogue);
      change({ kind: "replace", draft });
      saver.adopt(theirs, draft);
    },
  });
  if (state !== "conflict" && state !== "refused") return null;
  return (
    <Alert color="orange" radius={0} py="xs" flex="none">
      <Group gap="xs">
        <Text size="sm" flex={1}>
          {state === "conflict" ? "This workflow was changed elsewhere." : message} Your edits are kept in this browser.
        </Text>
        {state === "conflict" && stored && (
          <Button variant="default" size="xs" onClick={() => load.mutate(stored.id)}>
            Load the other draft
          </Button>
        )}
        <Button variant="default" size="xs" onClick={() => fork.mutate()}>
          Save mine as a new workflow
        </Button>
      </Group>
    </Alert>
  );
}
