import { notifications } from "@mantine/notifications";
import { MutationCache, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { connection } from "./connection";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** Every failed request. The status is 0 when the server did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: Schemas["Detail"][] = [],
  ) {
    super(message);
  }

  static of(status: number, body?: Schemas["ErrorReply"]): ApiError {
    return new ApiError(status, body?.error?.message ?? "The server does not answer.", body?.error?.details);
  }

  /** It may pass by itself: the server is away, or the user is about to sign in again. */
  get isPassing(): boolean {
    return [0, 401, 502, 503, 504].includes(this.status);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Plain calls. A failure throws an ApiError. */
export const http = createFetchClient<paths>();

http.use({
  async onResponse({ response }) {
    connection.answered(response.status);
    if (!response.ok) throw ApiError.of(response.status, await response.json().catch(() => undefined));
  },
  onError({ request }) {
    if (request.signal.aborted) return;
    connection.answered(0);
    return ApiError.of(0);
  },
});

/** Typed hooks: `api.useQuery("get", path, …)` and `api.useMutation("post", path)`. */
export const api = createQueryClient(http);

export const queryClient = new QueryClient({
  defaultOptions: {
    // A browser may call itself offline on a plant's network, where the server is in reach.
    queries: {
      networkMode: "always",
      retry: (_, error) => error instanceof ApiError && error.isPassing,
      retryDelay: 2000,
      staleTime: 5000,
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError(error, _variables, _result, mutation) {
      if (!mutation.meta?.showsError) notifications.show({ color: "red", message: error.message, autoClose: 10_000 });
    },
  }),
});

/** Fetches again whatever is shown from these paths and those below them, such as "/api/runs". */
export function refresh(...prefixes: string[]): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey }) => prefixes.some((prefix) => String(queryKey[1]).startsWith(prefix)),
  });
}
