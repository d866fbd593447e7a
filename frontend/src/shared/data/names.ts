import type { Schemas } from "@/api/client";

export const datasetName = ({ name, version }: Pick<Schemas["DatasetSummary"], "name" | "version">): string =>
  version > 1 ? `${name} (version ${version})` : name;

export function fileSize(bytes: number): string {
  const step = Math.min(Math.floor(Math.log10(Math.max(bytes, 1) / 0.9995) / 3), 3);
  return `${Number((bytes / 1000 ** step).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][step]}`;
}
