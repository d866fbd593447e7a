import { useSyncExternalStore } from "react";

type State = { reachable: boolean; signedOut: boolean };

let state: State = { reachable: true, signedOut: false };
const listeners = new Set<() => void>();

function change(next: Partial<State>) {
  const merged = { ...state, ...next };
  if (merged.reachable === state.reachable && merged.signedOut === state.signedOut) return;
  state = merged;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** What the latest replies say of the way to the server. */
export const connection = {
  answered(status: number) {
    change({ reachable: ![0, 502, 504].includes(status), ...(status === 401 && { signedOut: true }) });
  },
  signedIn: () => change({ signedOut: false }),
};

export const useConnection = () => useSyncExternalStore(subscribe, () => state);
