import type { FieldError } from 'nest-assistant/client';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { useTexts } from '../../i18n/texts';
import { Field } from '../../ui/field';
import { useChoices } from '../queries';

interface FieldProps<Value> {
  label: string;
  hint?: string;
  errors?: FieldError[];
  disabled?: boolean;
  value: Value;
  onChange: (value: Value) => void;
}

type Option<Value extends string = string> = readonly [value: Value, label: string];

export const plainOptions = (names: readonly string[]): Option[] =>
  names.map((name) => [name, name]);

export const optionsOf = <Value extends string>(labels: Record<Value, string>) =>
  Object.entries(labels) as unknown as Option<Value>[];

export function TextField({
  label,
  hint,
  errors,
  value,
  onChange,
  rows,
  ...input
}: FieldProps<string> &
  Pick<ComponentProps<'input'>, 'type' | 'placeholder' | 'autoComplete' | 'list' | 'required'> & {
    rows?: number;
  }) {
  const typed = {
    ...input,
    value,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <Field label={label} hint={hint} errors={errors}>
      {(control) =>
        rows ? (
          <textarea {...control} {...typed} rows={rows} dir="auto" />
        ) : (
          <input {...control} {...typed} spellCheck={false} />
        )
      }
    </Field>
  );
}

export function NumberField({
  label,
  hint,
  errors,
  value,
  onChange,
  ...input
}: FieldProps<number | undefined> & {
  min?: number;
  max?: number;
  step?: number;
  required?: boolean;
}) {
  return (
    <Field label={label} hint={hint} errors={errors}>
      {(control) => (
        <input
          {...control}
          {...input}
          type="number"
          value={value ?? ''}
          onChange={({ target }) =>
            onChange(target.value === '' ? undefined : target.valueAsNumber)
          }
        />
      )}
    </Field>
  );
}

/** A value that is no longer among the options stays in the list, so that it is not replaced unseen. */
export function SelectField<Value extends string>({
  label,
  hint,
  errors,
  disabled,
  value,
  onChange,
  options,
}: FieldProps<Value> & { options: readonly Option<Value>[] }) {
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <Field label={label} hint={hint} errors={errors}>
      {(control) => (
        <select
          {...control}
          disabled={disabled}
          value={value}
          onChange={({ target }) => onChange(target.value as Value)}
        >
          {all.map(([each, text]) => (
            <option key={each} value={each}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** `none` is what no policy comes to. */
export function PolicyField({
  none,
  value,
  onChange,
  ...field
}: FieldProps<string | null> & { none: string }) {
  const policies = useChoices().data?.policies ?? [];
  const options = policies.map(({ name, description }): Option => [name, description]);
  return (
    <SelectField
      {...field}
      options={[['', none], ...options]}
      value={value ?? ''}
      onChange={(name) => onChange(name || null)}
    />
  );
}

export function CheckField({
  label,
  hint,
  disabled,
  value,
  onChange,
  children,
}: FieldProps<boolean> & { children?: ReactNode }) {
  const id = useId();
  return (
    <div className="admin-check">
      <input
        id={id}
        className="input"
        type="checkbox"
        aria-describedby={`${id}-note`}
        disabled={disabled}
        checked={value}
        onChange={({ target }) => onChange(target.checked)}
      />
      <div>
        <label htmlFor={id}>{label}</label> {children}
        <p id={`${id}-note`} className="field-note">
          {hint}
        </p>
      </div>
    </div>
  );
}

/** Its value is in the order of the options, or with `isRanked` in the order of ticking. */
export function CheckList<Value extends string>({
  label,
  hint,
  errors = [],
  value,
  onChange,
  options,
  isRanked = false,
}: FieldProps<Value[]> & { options: readonly Option<Value>[]; isRanked?: boolean }) {
  const { fieldErrors } = useTexts();
  const all = [
    ...options,
    ...value
      .filter((each) => !options.some(([known]) => known === each))
      .map((each) => [each, each] as const),
  ];
  const rankOf = ([each]: Option<Value>) =>
    value.includes(each) ? value.indexOf(each) : value.length;
  if (isRanked) all.sort((a, b) => rankOf(a) - rankOf(b));
  const toggle = (changed: Value, isOn: boolean) =>
    onChange(
      all.map(([each]) => each).filter((each) => (each === changed ? isOn : value.includes(each))),
    );
  return (
    <fieldset className="admin-checks">
      <legend>{label}</legend>
      {all.map(([each, text]) => (
        <CheckField
          key={each}
          label={text}
          value={value.includes(each)}
          onChange={(isOn) => toggle(each, isOn)}
        />
      ))}
      <p className={errors.length > 0 ? 'field-note invalid' : 'field-note'}>
        {errors.map((error) => fieldErrors[error]).join(' ') || hint}
      </p>
    </fieldset>
  );
}
