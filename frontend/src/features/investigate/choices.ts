import type { Schemas } from "@/api/client";
import { packed, unpacked } from "@/shared/data/lists";
import type { Plan, Roles } from "@/shared/data/plan";

export const TEMPLATE = "root-cause";
export const SINGLE_ROLES = ["lot", "time", "product", "defect"] as const;
/** Keeps a role from being guessed. */
export const NONE = "none";

/** The template's inputs beside the dataset. A role that is left out is guessed. */
export type Choices = Omit<Schemas["PlanQuery"], "roles"> & Roles & { bad: string[]; ignore: string[]; keep: string[] };
export type Change = (changes: Partial<Choices>) => void;

const NAMES = ["target", "bad", ...SINGLE_ROLES, "ignore", "keep", "grades", "catalogue", "retests"] as const;

/** What the address says, and otherwise what is saved with the dataset. */
export function choicesOf(address: URLSearchParams, saved: Roles): Choices {
  const target = address.get("target") ?? saved.target;
  return {
    target,
    bad: unpacked(address.get("bad")) ?? (target === saved.target ? saved.bad : undefined) ?? [],
    ...Object.fromEntries(SINGLE_ROLES.map((role) => [role, address.get(role) ?? saved[role]])),
    ignore: unpacked(address.get("ignore")) ?? saved.ignore ?? [],
    keep: unpacked(address.get("keep")) ?? saved.keep ?? [],
    grades: Number(address.get("grades")) || undefined,
    catalogue: Number(address.get("catalogue")) || undefined,
    retests: (address.get("retests") ?? undefined) as Choices["retests"],
  };
}

export const inAddress = (choices: Partial<Choices>) =>
  Object.fromEntries(
    Object.entries(choices).map(([name, value]) => [name, Array.isArray(value) ? packed(value) : value]),
  );

export function planQuery({ grades, catalogue, retests, ...roles }: Choices): Schemas["PlanQuery"] & { roles: Roles } {
  return { roles: roles.target ? roles : { ...roles, bad: [] }, grades, catalogue, retests };
}

/** Where a run's choices can be changed, unless it read from a connection. */
export function setupOf(run: Pick<Schemas["RunReply"], "inputs" | "resources" | "line">): string | undefined {
  const datasets = run.resources as Record<string, { dataset?: number } | undefined>;
  if (!datasets.dataset?.dataset) return undefined;
  const address = new URLSearchParams({ line: run.line });
  for (const name of NAMES) {
    const value = datasets[name]?.dataset ?? run.inputs[name];
    const isList = name === "bad" || name === "ignore" || name === "keep";
    if (isList) address.set(name, packed([value ?? []].flat().map(String)));
    else if (value) address.set(name, String(value));
  }
  return `/investigate/${datasets.dataset.dataset}?${address}`;
}

export function roleOf(column: string, plan: Pick<Plan, "roles" | "set_aside" | "target">): string {
  if (column === plan.target) return "target";
  const role = Object.keys(plan.roles).find((role) => plan.roles[role] === column);
  return role ?? (Object.hasOwn(plan.set_aside, column) ? "ignored" : "parameter");
}

/** The changes that give a column this role, and free it from the one that it had. */
export function withRole(column: string, role: string, choices: Choices, guessed: Plan["roles"]): Partial<Choices> {
  const changes: Partial<Choices> = {};
  for (const single of SINGLE_ROLES) {
    if (single === role) changes[single] = column;
    else if ((choices[single] ?? guessed[single]) === column) changes[single] = NONE;
  }
  const others = choices.ignore.filter((name) => name !== column);
  if (role === "ignored") changes.ignore = [...others, column];
  else if (others.length < choices.ignore.length) changes.ignore = others;
  return role === "target" ? { ...changes, target: column, bad: [] } : changes;
}
