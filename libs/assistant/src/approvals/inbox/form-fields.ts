// The arguments of a tool as a form lists them, with the words that its schema alone gives.
import { isRecord, type JsonObject } from '../../platform/index.js';
import type { InputField } from '../../wire.js';
import { inPlainWords } from '../story/plain-words.js';

type Schema = Record<string, unknown>;
type Choice = NonNullable<InputField['choices']>[number];

/** A schema may refer to itself, so below this depth only what the arguments hold is listed. */
const MAX_DEPTH = 3;

export interface FormField extends InputField {
  path: string[];
  type: unknown;
  /** It is a member of each item of a list, so its path leads to no single value. */
  isInList: boolean;
}

export function formFieldsOf(root: JsonObject, given: unknown): FormField[] {
  /** The schema itself, what it refers to, and its alternatives. */
  const formsOf = (schema: unknown, depth = 0): Schema[] => {
    if (!isRecord(schema) || depth > MAX_DEPTH) return [];
    const { $ref, anyOf, oneOf, allOf } = schema;
    const name = typeof $ref === 'string' ? $ref.split('/').at(-1) : undefined;
    const referred = name && isRecord(root.$defs) ? root.$defs[name] : undefined;
    const others = [referred, anyOf, oneOf, allOf].flat();
    return [schema, ...others.flatMap((other) => formsOf(other, depth + 1))];
  };
  const fieldsIn = (
    own: Schema[],
    values: unknown[],
    above: string[],
    isInList: boolean,
  ): FormField[] => {
    const held = values.flat().filter(isRecord);
    if (above.length >= MAX_DEPTH && held.length === 0) return [];
    // The variants of a union may have different members, or different choices for one.
    const declared = [...new Set(own)].map(({ properties }) => properties).filter(isRecord);
    const keys = new Set(declared.flatMap((properties) => Object.keys(properties)));
    return [...keys].flatMap((key) => {
      const path = [...above, key];
      const forms = declared.flatMap((properties) => formsOf(properties[key]));
      const withItems = [...forms, ...forms.flatMap(({ items }) => formsOf(items))];
      const title = forms[0]?.title;
      const field = {
        path,
        isInList,
        name: path.join('.'),
        type: forms.flatMap(({ type }) => type).find((type) => type && type !== 'null'),
        label: typeof title === 'string' ? title : inPlainWords(key),
        choices: choicesIn(withItems),
      };
      const inner = held.map((value) => value[key]);
      return [field, ...fieldsIn(withItems, inner, path, isInList || field.type === 'array')];
    });
  };
  return fieldsIn(formsOf(root), [given], [], false);
}

function choicesIn(forms: Schema[]): Choice[] | undefined {
  const values = forms
    .flatMap((form) => form.enum ?? form.const)
    .filter((value): value is Choice['value'] => /string|number|boolean/.test(typeof value));
  if (values.length === 0) return undefined;
  // Codes such as `kg` and `EUR` read best as they are.
  const areWords =
    values.every((value) => /^[a-z][a-z_-]*$/i.test(String(value)) && typeof value === 'string') &&
    values.some((value) => String(value).length > 3);
  return [...new Set(values)].map((value) => ({
    value,
    label: areWords ? inPlainWords(String(value)) : String(value),
  }));
}

export function valueAt(given: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) ? value[key] : undefined), given);
}

export function withValueAt(given: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const outer = isRecord(given) ? given : {};
  return { ...outer, [key]: withValueAt(outer[key], rest, value) };
}

/** Values that are like the present one and so likely to be valid too, or else plain ones of its type. */
export function valuesNear(value: unknown, { type }: FormField): unknown[] {
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'number') return [value + 1, value - 1];
  if (typeof value === 'string' && value !== '')
    return ['1', '2', 'a', 'b']
      .map((last) => Array.from(value).slice(0, -1).join('') + last)
      .filter((other) => other !== value);
  if (type === 'string') return ['a', '2000-01-01', '2000-01-01T00:00:00Z'];
  if (type === 'boolean') return [true];
  return type === 'number' || type === 'integer' ? [1] : [];
}
