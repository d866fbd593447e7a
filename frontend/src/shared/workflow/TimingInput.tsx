import { Group, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { cronInWords, cronOf, DAYS, dailyOf, INTERVALS } from "./timing";

const OTHER = "cron";
const CHOICES = Object.entries({ ...DAYS, ...INTERVALS, [OTHER]: "Other times (cron)" });

export function TimingInput({ value, onChange }: { value: string; onChange: (cron: string) => void }) {
  const [when, setWhen] = useState(dailyOf(value)?.days ?? (cronInWords(value) === value ? OTHER : value));
  const [time, setTime] = useState(dailyOf(value)?.time ?? "06:00");

  function change(nextWhen: string, nextTime: string) {
    setWhen(nextWhen);
    setTime(nextTime);
    if (nextWhen !== OTHER) onChange(nextWhen in DAYS ? cronOf(nextWhen, nextTime) : nextWhen);
  }

  return (
    <Group grow align="flex-start">
      <Select
        label="When"
        allowDeselect={false}
        data={CHOICES.map(([value, label]) => ({ value, label }))}
        value={when}
        onChange={(chosen) => change(chosen ?? when, time || "06:00")}
      />
      {when in DAYS && (
        <TextInput label="At" type="time" required value={time} onChange={({ target }) => change(when, target.value)} />
      )}
      {when === OTHER && (
        <TextInput
          label="Cron expression"
          description="Minute, hour, day, month and weekday."
          inputWrapperOrder={["label", "input", "description"]}
          required
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Group>
  );
}
