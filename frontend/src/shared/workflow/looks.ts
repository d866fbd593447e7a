import type { ReactNode } from "react";

/** What every control of a form takes beside its value. */
export type Looks = {
  label: string;
  description?: ReactNode;
  placeholder?: string;
  error?: string;
  withAsterisk?: boolean;
  disabled?: boolean;
};
