import { Alert, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Loaded } from "@/shared/states";
import { Parts } from "@/shared/view/Parts";
import { figuresOf } from "./figures";
import classes from "./findings.module.css";
import { evidenceQuery } from "./queries";
import { type FullFinding, STATUSES } from "./terms";

/** What wants attention, the numbers with their meanings, and the charts. */
export function Evidence({ finding }: { finding: FullFinding }) {
  const figures = figuresOf(finding, finding);
  const notice = noticeOf(finding);
  return (
    <Stack gap="sm">
      {notice && (
        <Alert color="orange" py={8} role="note">
          {notice}
        </Alert>
      )}
      {figures.length > 0 && (
        <dl className={classes.figures}>
          {figures.map(({ name, value, range, meaning }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <b>{value}</b> {range}
              </dd>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      )}
      <EvidenceView finding={finding.id} entry={finding.evidence_id} />
    </Stack>
  );
}

export function EvidenceView({ finding, entry }: { finding: number; entry: number }) {
  return <Loaded query={useQuery(evidenceQuery(finding, entry))}>{({ parts }) => <Parts parts={parts} />}</Loaded>;
}

function noticeOf({ returned, status, verdicts, left_out }: FullFinding): string | undefined {
  if (returned) return "It was rejected, but newer data has made its evidence stronger.";
  if (left_out.length) return `Later runs on this line leave out ${left_out.join(", ")}.`;
  if (status !== "disputed") return;
  const said = Object.entries(verdicts).map(([name, verdict]) => `${name}: ${STATUSES[verdict].label.toLowerCase()}`);
  return `The reviewers disagree (${said.join("; ")}). It changes no run until they agree.`;
}
