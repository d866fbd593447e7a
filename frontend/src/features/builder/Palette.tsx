import { Text, TextInput, UnstyledButton } from "@mantine/core";
import { Search } from "lucide-react";
import { useState } from "react";
import type { StepType } from "@/shared/workflow/catalogue";
import { grouped } from "@/shared/workflow/values";
import classes from "./builder.module.css";
import { useEditing } from "./editing";
import { DRAGGED, useAdding } from "./useAdding";

/** Every word must occur. Titles that hold the text come first. */
function matching(types: StepType[], search: string): StepType[] {
  const wanted = search.trim().toLowerCase();
  const text = ({ title, name, group, description }: StepType) =>
    `${title} ${name} ${group} ${description}`.toLowerCase();
  const rank = ({ title }: StepType) => (wanted ? `${title.toLowerCase().padEnd(200)}${wanted}`.indexOf(wanted) : 0);
  return types
    .filter((type) => wanted.split(/\s+/).every((word) => text(type).includes(word)))
    .sort((first, second) => rank(first) - rank(second));
}

export function Palette() {
  const { catalogue } = useEditing();
  const { addStep } = useAdding();
  const [search, setSearch] = useState("");
  const found = matching([...catalogue.values()], search);
  return (
    <section className={classes.palette} aria-label="Steps to add">
      <TextInput
        type="search"
        size="xs"
        m="xs"
        aria-label="Search the steps"
        placeholder="Search the steps"
        leftSection={<Search size={14} />}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={({ key }) => {
          if (key !== "Enter" || !search.trim() || !found[0]) return;
          addStep(found[0]);
          setSearch("");
        }}
      />
      <div className={classes.entries}>
        {[...grouped(found, ({ group }) => group)].map(([question, types]) => (
          <div key={question}>
            <h2>{question}</h2>
            {types.map((type) => (
              <UnstyledButton
                key={type.name}
                title={type.description}
                draggable
                onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED, type.name)}
                onClick={() => addStep(type)}
              >
                {type.title}
              </UnstyledButton>
            ))}
          </div>
        ))}
        {!found.length && (
          <Text size="sm" c="dimmed" p="xs">
            No step matches.
          </Text>
        )}
      </div>
    </section>
  );
}
