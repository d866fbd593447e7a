import { Badge, Group } from "@mantine/core";
import { type Model, TOPICS } from "./model";

export function Standing({ model: { serving, troubles } }: { model: Model }) {
  return (
    <Group gap={6}>
      <Badge color={serving ? "teal" : "gray"}>{serving ? `Version ${serving} in service` : "Not in service"}</Badge>
      {troubles.map((topic) => (
        <Badge key={topic} color="orange">
          {TOPICS[topic]}
        </Badge>
      ))}
    </Group>
  );
}
