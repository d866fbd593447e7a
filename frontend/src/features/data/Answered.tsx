import { Box, LoadingOverlay } from "@mantine/core";
import type { ComponentProps } from "react";
import { Loaded } from "@/shared/states";

type Props<T> = ComponentProps<typeof Loaded<T>> & { query: { isPlaceholderData: boolean } };

/** The answer to a question about a dataset. The last one is veiled while the next is on its way. */
export function Answered<T>({ query, children }: Props<T>) {
  const { data, isError, error, refetch, isPlaceholderData } = query;
  return (
    <Box pos="relative">
      <LoadingOverlay
        visible={isPlaceholderData}
        zIndex={2}
        role="status"
        aria-label="Loading"
        loaderProps={{ size: "sm" }}
        transitionProps={{ enterDelay: 200 }}
      />
      <Loaded query={{ data, isError, refetch, error }}>{children}</Loaded>
    </Box>
  );
}
