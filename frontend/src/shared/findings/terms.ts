import type { Schemas } from "@/api/client";

export type Finding = Schemas["FindingSummary"];
export type FullFinding = Schemas["FindingReply"];
export type Verdict = Schemas["ReviewReply"]["verdict"];

export const KINDS: Record<Finding["kind"], { label: string; about: string }> = {
  cause: { label: "Cause", about: "It stands after allowing for chance, lots and drift." },
  alarm: { label: "Alarm", about: "The line did something unusual." },
  suspect: { label: "Suspect", about: "Worth a look, but not established." },
  recipe: { label: "Recipe", about: "Operating windows to keep to, together." },
  pattern: { label: "Pattern", about: "A combination that goes with the outcome." },
  model: { label: "Model", about: "An effect in a model, or a model that predicts the outcome." },
  parameter: { label: "Parameter", about: "It ranks among those that tell most about the outcome." },
};

export const STATUSES: Record<Finding["status"], { label: string; color: string }> = {
  unreviewed: { label: "Unreviewed", color: "gray" },
  disputed: { label: "Disputed", color: "orange" },
  confirmed: { label: "Confirmed", color: "teal" },
  known: { label: "Already known", color: "steel" },
  consequence: { label: "Consequence", color: "gray" },
  rejected: { label: "Rejected", color: "red" },
};

/** One of the tables above, for a `Select`. */
export const optionsOf = (terms: Record<string, { label: string }>) =>
  Object.entries(terms).map(([value, { label }]) => ({ value, label }));
