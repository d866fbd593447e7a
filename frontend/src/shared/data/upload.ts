import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { ApiError, api, refresh, type Schemas } from "@/api/client";
import { connection } from "@/api/connection";

export type Dataset = Schemas["DatasetReply"];
export type Upload = ReturnType<typeof useUpload>;
type Sent = { file: File; line?: string; name?: string };

export const useDataset = (id: number | null | undefined) =>
  api.useQuery("get", "/api/datasets/{id}", { params: { path: { id: id || 0 } } }, { enabled: typeof id === "number" });

/** Uploads a file as a dataset. Show it with `UploadProgress`. */
export function useUpload() {
  const [share, setShare] = useState(0);
  const request = useRef<XMLHttpRequest>(null);
  const { mutate, mutateAsync, reset, variables, isPending, error } = useMutation({
    mutationFn(sent: Sent) {
      setShare(0);
      request.current = new XMLHttpRequest();
      return send(request.current, sent, setShare);
    },
    onSuccess: () => void refresh("/api/datasets"),
    meta: { showsError: true },
  });
  return {
    /** `onDone` is not called once the user has left the screen. */
    start: (sent: Sent, onDone: (dataset: Dataset) => void) => mutate(sent, { onSuccess: onDone }),
    /** For one file after another. */
    send: mutateAsync,
    cancel() {
      reset();
      request.current?.abort();
    },
    /** The file that is on its way. */
    file: isPending ? variables.file : undefined,
    share,
    error,
  };
}

// Unlike fetch, XMLHttpRequest tells how much has been sent.
function send(request: XMLHttpRequest, sent: Sent, onProgress: (share: number) => void): Promise<Dataset> {
  const form = new FormData();
  for (const [field, value] of Object.entries(sent)) if (value) form.set(field, value);
  return new Promise((resolve, reject) => {
    request.open("POST", "/api/datasets");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onabort = reject;
    request.onload = request.onerror = () => {
      connection.answered(request.status);
      if (request.status === 201) resolve(request.response);
      else reject(ApiError.of(request.status, request.response));
    };
    request.send(form);
  });
}
