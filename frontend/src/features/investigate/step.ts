import { type ColumnSource, type ColumnType, datasetColumns } from "@/shared/data/columns";
import type { Plan } from "@/shared/data/plan";
import type { Dataset } from "@/shared/data/upload";
import type { Change, Choices } from "./choices";

/** What every part of the setup screen is given. */
export type Step = { dataset: Dataset; choices: Choices; change: Change; plan: Plan };

/** The columns of the grades, and then those of the readings. */
export function joinedColumns({ dataset, choices }: Step, types?: ColumnType[]): ColumnSource {
  const own = datasetColumns(dataset.id, types);
  if (!choices.grades) return own;
  const sources = [datasetColumns(choices.grades, types), own];
  return {
    key: [...own.key, { grades: choices.grades }],
    async find(search, limit) {
      const found = await Promise.all(sources.map((source) => source.find(search, limit)));
      return { items: found.flatMap(({ items }) => items), total: found.reduce((sum, { total }) => sum + total, 0) };
    },
  };
}
