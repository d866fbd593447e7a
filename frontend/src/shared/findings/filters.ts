import { useAddress } from "@/shared/address";
import type { Finding } from "./terms";

/** The filters in the address, as the API takes them. */
export function useFilters() {
  const [address] = useAddress();
  const text = (name: string) => address.get(name) || undefined;
  return {
    line: text("line"),
    run: Number(text("run")) || undefined,
    kind: text("kind") as Finding["kind"] | undefined,
    status: text("status") as Finding["status"] | undefined,
    equipment: text("equipment"),
    parameter: text("parameter"),
    text: text("text"),
  };
}

export type Filters = ReturnType<typeof useFilters>;

/** For a change of filter: a place in the old list means nothing in the new one. */
export const FROM_THE_TOP = { offset: null, folded_offset: null, finding: null };
