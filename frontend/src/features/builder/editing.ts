import { createContext, use } from "react";
import type { Catalogue } from "@/shared/workflow/catalogue";
import type { Draft } from "@/shared/workflow/document";
import type { Change } from "./changes";
import type { Checks } from "./useChecks";

/** Steps and notes by id, links by key. */
export type Selection = Record<"steps" | "notes" | "links", string[]>;

export const NOTHING: Selection = { steps: [], notes: [], links: [] };

/** What the parts of the editor share. */
export type Editing = {
  draft: Draft;
  catalogue: Catalogue;
  labels: Map<string, string>;
  checks: Checks;
  mayEdit: boolean;
  change: (change: Change) => void;
  selection: Selection;
  select: (selection: Selection | ((old: Selection) => Selection)) => void;
};

export const EditingContext = createContext<Editing>(null as never);
export const useEditing = () => use(EditingContext);
