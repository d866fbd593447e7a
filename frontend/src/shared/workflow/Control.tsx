import { Checkbox, MultiSelect, Select, Stack, TagsInput } from "@mantine/core";
import { ColumnPicker, ColumnsPicker } from "@/shared/data/ColumnPicker";
import type { ColumnSource } from "@/shared/data/columns";
import type { Looks } from "./looks";
import { ModelInput } from "./ModelInput";
import { ResourceInput } from "./ResourceInput";
import type { Shape } from "./shape";
import { numberOrText, TypedInput } from "./TypedInput";

type Props = Looks & {
  shape: Shape;
  columns?: ColumnSource;
  /** Suggestions for a list; anything else may still be typed. */
  offered?: string[];
  value: unknown;
  onChange: (value: unknown) => void;
};

const said = (value: unknown) => String(value).replaceAll("_", " ");

/** One value. An empty control leaves the default, which it shows in grey. */
export function Control(props: Props) {
  const { shape, value, onChange, disabled } = props;
  if (!shape.nullable || shape.fallback === undefined) return <Plain {...props} />;
  return (
    <Stack gap={6}>
      <Plain {...props} disabled={disabled || value === null} />
      <Checkbox
        size="xs"
        label="None, rather than the default"
        disabled={disabled}
        checked={value === null}
        onChange={({ target }) => onChange(target.checked ? null : undefined)}
      />
    </Stack>
  );
}

function Plain({
  shape: { kind, choices = [], fallback, model },
  columns,
  offered,
  value: given,
  onChange,
  ...rest
}: Props) {
  const value = given ?? undefined;
  const usual = kind === "json" ? "" : [fallback ?? []].flat().join(", ");
  const looks = { ...rest, ...(usual && value === undefined && { placeholder: usual }) };
  const texts = [value ?? []].flat().map(String);
  const one = { value: texts[0] ?? null, onChange: (text: string | null) => onChange(chosen(text ?? undefined)) };
  const many = { value: texts, onChange: (all: string[]) => onChange(all.length ? all.map(chosen) : undefined) };
  const data = [...new Set([...choices.map(String), ...texts])].map((text) => ({ value: text, label: said(text) }));

  function chosen(text: string | undefined) {
    return kind === "numbers" && text ? numberOrText(text) : (choices.find((each) => String(each) === text) ?? text);
  }

  switch (kind) {
    case "source":
    case "destination":
      if (model) return <ModelInput {...looks} value={value} onChange={onChange} />;
      return <ResourceInput {...looks} writes={kind === "destination"} value={value} onChange={onChange} />;
    case "flag": {
      const { withAsterisk: _, placeholder: __, ...few } = looks;
      return <Checkbox {...few} checked={!!(value ?? fallback)} onChange={({ target }) => onChange(target.checked)} />;
    }
    case "choice":
      return <Select {...looks} {...one} data={data} clearable clearButtonProps={{ "aria-label": "Clear" }} />;
    case "choices":
      return <MultiSelect {...looks} {...many} data={data} />;
    case "column":
      return <ColumnPicker {...looks} {...one} source={orTyped(columns)} />;
    case "columns":
      return <ColumnsPicker {...looks} {...many} source={orTyped(columns)} />;
    case "texts":
    case "numbers": {
      const hint = offered?.length ? "Choose or type" : "Type, then Enter";
      return <TagsInput placeholder={texts.length ? "" : hint} data={offered} splitChars={[]} {...looks} {...many} />;
    }
    default:
      return (
        <TypedInput {...looks} as={kind === "text" || kind === "number" ? kind : "json"} {...{ value, onChange }} />
      );
  }
}

/** Also offers what is typed: a pattern, a word such as `none`, or a column of data that is not chosen yet. */
export const orTyped = (source: ColumnSource | undefined): ColumnSource => ({
  key: [...(source?.key ?? []), "or typed"],
  async find(search, limit) {
    const { items, total } = (await source?.find(search, limit)) ?? { items: [], total: 0 };
    if (!search || items.some(({ name }) => name === search)) return { items, total };
    return { items: [...items, { name: search, type: "category", unit: "as typed" }], total: total + 1 };
  },
});
