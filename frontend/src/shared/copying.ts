import { useRef, useState } from "react";

/** Copies the text of the field that is given `field`. Unlike the clipboard API, this also works on plain http. */
export function useCopying() {
  const field = useRef<HTMLTextAreaElement>(null);
  const [copied, setCopied] = useState(false);
  function copy() {
    field.current?.select();
    setCopied(document.execCommand("copy"));
  }
  return { field, copied, copy };
}
