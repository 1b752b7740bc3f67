import { Plus, X } from 'lucide-react';
import type { FieldError, InputField } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { Field } from '../../ui/field';
import { IconButton } from '../../ui/icon-button';
import { ArgumentControl } from './argument-control';
import { humanize } from './argument-labels';
import type { ArgumentShapes, Member, Schema } from './argument-shape';
import { PresentedFields } from './card-parts';
import { NewEntry } from './new-entry';

export interface Editing {
  shapes: ArgumentShapes;
  /** How the server would have an argument shown, by its path. */
  fields: Map<string, InputField>;
  /** The paths of groups whose members are shown without a heading. */
  bareGroups: string[];
  errors: Record<string, FieldError[]>;
  /** Errors name items by their place, which removing one changes. */
  forgetErrors: () => void;
  /** Adding and removing take away the button that was pressed. */
  moveFocusTo: (path: string) => void;
}

interface Place<Value> {
  editing: Editing;
  /** As the server names it in an error: `arguments.tasks.0.title`. */
  path: string;
  value: Value;
  /** `undefined` leaves the value out. */
  onChange: (value: unknown) => void;
}

type MembersProps = Place<Record<string, unknown>> & { members: Member[]; entry?: Schema };

export function MemberEditors({ members, entry, editing, path, value, onChange }: MembersProps) {
  return (
    <>
      {members.map(({ key, isEntry, schema, isRequired }) => (
        <ArgumentEditor
          key={key}
          editing={editing}
          path={`${path}.${key}`}
          name={isEntry ? key : humanize(key)}
          schema={schema}
          isRequired={isRequired}
          value={Object.hasOwn(value, key) ? value[key] : undefined}
          onChange={(member) => onChange({ ...value, [key]: member })}
        />
      ))}
      {entry && (
        <NewEntry
          onAdd={(key) => {
            if (!Object.hasOwn(value, key))
              onChange({ ...value, [key]: editing.shapes.blank(entry) });
            editing.moveFocusTo(`${path}.${key}`);
          }}
        />
      )}
    </>
  );
}

type ItemsProps = Place<unknown[]> & { label: string; fixedItems: Schema[]; item: Schema };

function ItemEditors({ label, fixedItems, item, editing, path, value, onChange }: ItemsProps) {
  // One place more than there are items, which is where the next is added.
  const places = fixedItems.length > 0 ? value : [...value, undefined];
  return places.map((each, index) => (
    <ArgumentEditor
      // An uncontrolled input must not keep its text when the items move up.
      key={`${value.length}.${index}`}
      editing={editing}
      path={`${path}.${index}`}
      name={`${label} ${index + 1}`}
      schema={fixedItems[index] ?? item}
      isRequired={index < fixedItems.length}
      value={each}
      onChange={(next) => {
        if (next === undefined) editing.forgetErrors();
        onChange(value.toSpliced(index, 1, ...(next === undefined ? [] : [next])));
      }}
    />
  ));
}

type Props = Place<unknown> & { name: string; schema: Schema; isRequired: boolean };

function ArgumentEditor({ name, schema, isRequired, ...place }: Props) {
  const { approval: texts, fieldErrors } = useTexts();
  const { editing, path, value, onChange } = place;
  const shape = editing.shapes.of(schema, value);
  // The server names the members of a list's items once. An item itself has the choices of its list.
  const field = editing.fields.get(path) ?? editing.fields.get(path.replace(/\.\d+(?=\.)/g, ''));
  const label = field?.label ?? shape.title ?? name;
  const choices = (field ?? editing.fields.get(path.replace(/\.\d+(?=\.|$)/g, '')))?.choices;
  const errors = editing.errors[path] ?? [];
  const replace = (next: unknown) => {
    onChange(next);
    editing.moveFocusTo(path);
  };
  // "None" and "left out" can mean different things to a tool, so removing goes through both.
  const emptied = shape.isNullable && value !== null ? null : undefined;
  const canRemove = value !== undefined && (emptied === null || !isRequired);
  const note = (hint?: string) => (
    <p className={errors.length > 0 ? 'field-note invalid' : 'field-note'}>
      {errors.map((error) => fieldErrors[error]).join(' ') || hint}
    </p>
  );

  if (field?.fixed !== undefined) {
    // It is shown by name, so "Project id" would be untrue.
    return <PresentedFields fields={[{ label: label.replace(/ id$/i, ''), value: field.fixed }]} />;
  }
  if (shape.kind === 'group' && editing.bareGroups.includes(path)) {
    return (
      <>
        <MemberEditors {...place} {...shape} value={(value ?? {}) as Record<string, unknown>} />
        {errors.length > 0 && note()}
      </>
    );
  }

  function editor() {
    if (value === undefined || value === null) {
      return (
        <div className="field">
          <button
            type="button"
            className="button small"
            onClick={() => replace(editing.shapes.blank(schema))}
          >
            <Plus />
            {texts.addValue(label)}
          </button>
          {note(value === null ? texts.noValue : undefined)}
        </div>
      );
    }
    if (shape.kind === 'group' || shape.kind === 'list') {
      return (
        <fieldset>
          <legend>{label}</legend>
          {note()}
          {shape.kind === 'group' ? (
            <MemberEditors {...place} {...shape} value={value as Record<string, unknown>} />
          ) : (
            <ItemEditors {...place} {...shape} label={label} value={value as unknown[]} />
          )}
        </fieldset>
      );
    }
    return (
      <Field label={label} errors={errors}>
        {(control) => <ArgumentControl {...{ control, shape, choices, value, onChange }} />}
      </Field>
    );
  }

  return (
    <div className="argument" data-path={path}>
      {editor()}
      {canRemove && (
        <IconButton icon={X} label={texts.removeValue(label)} onClick={() => replace(emptied)} />
      )}
    </div>
  );
}
