import type { Section } from "@/shared/section";

const found = import.meta.glob<Section>("../features/*/section.ts", { eager: true, import: "default" });

export const sections = Object.values(found).sort((first, second) => first.order - second.order);
