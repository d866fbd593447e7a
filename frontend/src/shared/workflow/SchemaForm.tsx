import { Button, Card, CloseButton, Group, Input, Stack } from "@mantine/core";
// The package's index also imports the validator that needs eval.
import Form, { type FormProps } from "@rjsf/core/lib/components/Form.js";
import {
  type ArrayFieldItemTemplateProps,
  type ArrayFieldTemplateProps,
  type FieldProps,
  type ObjectFieldTemplateProps,
  type RJSFSchema,
  toFieldPathId,
} from "@rjsf/utils";
import { createContext, type ReactNode, use } from "react";
import type { ColumnSource } from "@/shared/data/columns";
import { Control } from "./Control";
import { Fold } from "./Fold";
import classes from "./form.module.css";
import { useGrades } from "./grades";
import { MapInput } from "./MapInput";
import { fits, type Shape, shapeAt } from "./shape";
import { isRecord, type Path, type Values, valueAt } from "./values";

type Props = {
  shape: Shape;
  values: Values;
  /** Undefined stands for the default. */
  onChange: (path: Path, value: unknown) => void;
  columns: (path: Path) => ColumnSource | undefined;
  /** Where a column's values are looked up. */
  datasets: number[];
  error?: (path: Path) => string | undefined;
  /** Goes beside a field's label. */
  corner?: (path: Path, shape: Shape) => ReactNode;
  disabled?: boolean;
};

const Context = createContext<Props>(null as never);

/** The server validates. The usual validator compiles schemas with eval, which the content policy forbids. */
const validator: FormProps["validator"] = {
  isValid: () => true,
  rawValidation: () => ({}),
  validateFormData: () => ({ errors: [], errorSchema: {} }),
};

/** rjsf walks the schema; the values stay with the caller, so that no default is written into them. */
export function SchemaForm(props: Props) {
  return (
    <Context value={props}>
      <Form tagName="div" schema={props.shape as RJSFSchema} {...{ validator, fields, templates }}>
        {true}
      </Form>
    </Context>
  );
}

function Field(props: FieldProps) {
  const form = use(Context);
  const { path } = props.fieldPathId;
  const value = valueAt(form.values, path);
  const declared = props.schema as Shape;
  const shape: Shape = fits(declared, value) ? declared : { kind: "json", title: declared.title };
  const { ObjectField, ArrayField } = props.registry.fields;
  const Walker = shape.kind === "group" ? ObjectField : shape.kind === "list" ? ArrayField : undefined;
  const { disabled } = form;
  const [columns, error, corner] = [form.columns(path), form.error?.(path), form.corner?.(path, declared)];
  const beside = shape.valuesOf && path.with(-1, shape.valuesOf);
  const offered = useGrades(
    form.datasets,
    beside && (valueAt(form.values, beside) ?? shapeAt(form.shape, beside)?.fallback),
  );
  const label = shape.title || `Item ${Number(path.at(-1)) + 1}`;

  let inner = Walker && (
    <Walker {...props} disabled={disabled} formData={value} onChange={(made, at) => form.onChange(at, made)} />
  );
  if (inner && !shape.title) return inner;
  if (shape.kind === "map") {
    const entry = (title: string) => {
      const fieldPathId = toFieldPathId(title, props.registry.globalFormOptions, props.fieldPathId);
      return <Field {...props} required={false} schema={{ ...shape.entries, title }} fieldPathId={fieldPathId} />;
    };
    inner = <MapInput {...{ shape, columns, disabled, entry }} names={Object.keys(isRecord(value) ? value : {})} />;
  }
  return (
    <div className={classes.field}>
      {inner ? (
        <>
          <Fold title={label} about={shape.description} startsOpen={props.required || !!value}>
            {inner}
          </Fold>
          {error && <Input.Error mt={4}>{error}</Input.Error>}
        </>
      ) : (
        <Control
          {...{ shape, label, value, columns, offered, error, disabled }}
          description={[shape.description, shape.range].filter(Boolean).join(" ")}
          withAsterisk={props.required}
          onChange={(made) => form.onChange(path, made)}
        />
      )}
      {corner && <div className={classes.corner}>{corner}</div>}
    </div>
  );
}

const ObjectFieldTemplate = ({ properties }: ObjectFieldTemplateProps) => (
  <Stack gap="sm">{properties.map(({ content }) => content)}</Stack>
);

const ArrayFieldTemplate = ({ items, disabled, onAddClick }: ArrayFieldTemplateProps) => (
  <Stack gap="xs">
    {items}
    {!disabled && (
      <Button variant="default" size="xs" w="fit-content" onClick={onAddClick}>
        Add an item
      </Button>
    )}
  </Stack>
);

const ArrayFieldItemTemplate = ({ children, index, disabled, buttonsProps }: ArrayFieldItemTemplateProps) => (
  <Card padding="xs">
    {!disabled && (
      <Group justify="flex-end">
        <CloseButton size="sm" aria-label={`Remove item ${index + 1}`} onClick={buttonsProps.onRemoveItem} />
      </Group>
    )}
    {children}
  </Card>
);

const fields = { SchemaField: Field };
const templates = { ObjectFieldTemplate, ArrayFieldTemplate, ArrayFieldItemTemplate };
