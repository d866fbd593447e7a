import { Checkbox, Group, Kbd, Stack, Text, Textarea, UnstyledButton } from "@mantine/core";
import { Check } from "lucide-react";
import { useRef, useState } from "react";
import { api, refresh } from "@/api/client";
import { FormDialog } from "@/shared/FormDialog";
import { type FullFinding, STATUSES, type Verdict } from "@/shared/findings/terms";
import { useUser } from "@/shared/session/user";
import { Failure } from "@/shared/states";
import { useKeys } from "./keys";
import classes from "./review.module.css";

export type VerdictsProps = {
  finding: FullFinding;
  comment: string;
  onComment: (text: string) => void;
  onGiven: (verdict: Verdict) => void;
};

const VERDICTS: { key: string; verdict: Verdict; about: string }[] = [
  { key: "1", verdict: "confirmed", about: "Real, and new to us. Later runs check its rule." },
  { key: "2", verdict: "known", about: "Real, but no news. It is listed after new findings." },
  { key: "3", verdict: "rejected", about: "Not real. It returns only on stronger evidence." },
  { key: "4", verdict: "consequence", about: "It follows from the fault. Later runs leave the column out." },
];

export function Verdicts({ finding, comment, onComment, onGiven }: VerdictsProps) {
  const mine = finding.verdicts[useUser().name];
  const field = useRef<HTMLTextAreaElement>(null);
  const [columns, setColumns] = useState<string[]>();
  const sending = api.useMutation("post", "/api/findings/{id}/reviews", {
    onSuccess() {
      onComment("");
      return refresh("/api/findings");
    },
    meta: { showsError: true },
  });
  function send(verdict: Verdict) {
    if (sending.isPending) return;
    const body = { verdict, comment: comment.trim(), columns };
    sending.mutate({ params: { path: { id: finding.id } }, body }, { onSuccess: () => onGiven(verdict) });
  }
  const give = (verdict: Verdict) =>
    verdict === "consequence" && finding.parameters.length > 1 ? setColumns([]) : send(verdict);
  useKeys({
    ...Object.fromEntries(VERDICTS.map(({ key, verdict }) => [key, () => give(verdict)])),
    c: () => field.current?.focus(),
  });
  return (
    <Stack gap={6}>
      {VERDICTS.map(({ key, verdict, about }) => (
        <UnstyledButton
          key={key}
          className={classes.verdict}
          aria-keyshortcuts={key}
          aria-pressed={verdict === mine}
          // The second click of a double one would land on the next finding.
          onClick={(event) => event.detail < 2 && give(verdict)}
        >
          <Group gap={6} wrap="nowrap">
            <Text size="sm" fw={600} c={`var(--mantine-color-${STATUSES[verdict].color}-light-color)`}>
              {STATUSES[verdict].label}
            </Text>
            {verdict === mine && <Check size={15} />}
            <Kbd ml="auto">{key}</Kbd>
          </Group>
          <Text size="xs" c="dimmed">
            {about}
          </Text>
        </UnstyledButton>
      ))}
      {sending.error && !columns && <Failure error={sending.error} />}
      <Textarea
        ref={field}
        aria-label="Comment"
        placeholder="Comment, then Esc and a verdict"
        rightSection={<Kbd>C</Kbd>}
        rightSectionProps={{ style: { alignItems: "flex-start", paddingTop: 8 } }}
        rightSectionWidth={44}
        rows={3}
        maxLength={5000}
        value={comment}
        onChange={(event) => onComment(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
      />
      {columns && (
        <FormDialog
          title="Which column is the consequence?"
          verb="Leave out"
          sending={sending}
          disabled={!columns.length}
          onSubmit={() => send("consequence")}
          onClose={() => setColumns(undefined)}
        >
          <Checkbox.Group label="Later runs on this line leave out" value={columns} onChange={setColumns}>
            <Stack gap="xs" mt="xs">
              {finding.parameters.map((name, place) => (
                <Checkbox key={name} value={name} label={name} data-autofocus={place === 0 || undefined} />
              ))}
            </Stack>
          </Checkbox.Group>
        </FormDialog>
      )}
    </Stack>
  );
}
