import { Anchor, Button, Card, Group, Stack, Text, Title } from "@mantine/core";
import { Link } from "react-router";
import { api } from "@/api/client";
import { Loaded } from "@/shared/states";

export function Templates({ onRun }: { onRun?: (template: string) => void }) {
  return (
    <Card>
      <Stack gap="md">
        <Title order={2}>Templates</Title>
        <Loaded query={api.useQuery("get", "/api/templates")}>
          {({ items }) =>
            items.map(({ template, name, description }) => (
              <Group key={template} wrap="nowrap" align="flex-start">
                <div style={{ flex: 1 }}>
                  <Anchor
                    component={Link}
                    to={`/workflows/new?template=${encodeURIComponent(template)}`}
                    size="sm"
                    fw={600}
                  >
                    {name}
                  </Anchor>
                  <Text size="xs" c="dimmed">
                    {description}
                  </Text>
                </div>
                {onRun && (
                  <Button variant="default" size="xs" aria-label={`Run ${name}`} onClick={() => onRun(template)}>
                    Run
                  </Button>
                )}
              </Group>
            ))
          }
        </Loaded>
      </Stack>
    </Card>
  );
}
