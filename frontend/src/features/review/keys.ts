import { useWindowEvent } from "@mantine/hooks";

/** Single-key shortcuts. They rest while a field or a dialog has the keyboard, and a held key counts once. */
export function useKeys(actions: Record<string, (() => void) | undefined>) {
  useWindowEvent("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.target as Element).closest("input, textarea") || document.querySelector("[role=dialog]")) return;
    event.preventDefault();
    action();
  });
}
