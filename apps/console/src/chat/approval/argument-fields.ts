import type { FieldError } from 'nest-assistant/client';

type Arguments = Record<string, unknown>;

/** One value of a proposal's arguments. An approval carries no schema, so its value decides its kind. */
export interface ArgumentField {
  path: string[];
  label: string;
  kind: 'text' | 'number' | 'boolean' | 'lines' | 'json';
  /** As its control holds it. */
  input: string;
}

export function toFields(values: Arguments, parent: string[] = []): ArgumentField[] {
  return Object.entries(values).flatMap(([key, value]): ArgumentField[] => {
    const path = [...parent, key];
    if (isRecord(value) && Object.keys(value).length > 0) return toFields(value, path);
    const label = path.map(humanize).join(' › ');
    if (typeof value === 'string') return [{ path, label, kind: 'text', input: value }];
    if (isListOfLines(value)) return [{ path, label, kind: 'lines', input: value.join('\n') }];
    const type = typeof value;
    const kind = type === 'number' || type === 'boolean' ? type : 'json';
    return [{ path, label, kind, input: JSON.stringify(value) }];
  });
}

export function isWellFormed(field: ArgumentField): boolean {
  return valueOf(field) !== undefined;
}

/** `original` with the values of `fields`, which must all be well-formed. */
export function toArguments(original: Arguments, fields: ArgumentField[]): Arguments {
  return fields.reduce((values, field) => withValue(values, field.path, valueOf(field)), original);
}

/** The server's errors about this field, or about anything inside it. */
export function errorsFor(
  field: ArgumentField,
  errors: Record<string, FieldError[]>,
): FieldError[] {
  const name = ['arguments', ...field.path].join('.');
  const own = Object.entries(errors).filter(([key]) => `${key}.`.startsWith(`${name}.`));
  return [...new Set(own.flatMap(([, codes]) => codes))];
}

function valueOf({ kind, input }: ArgumentField): unknown {
  if (kind === 'text') return input;
  if (kind === 'lines') return input.split('\n').filter((line) => line !== '');
  if (kind === 'number') {
    return input.trim() !== '' && Number.isFinite(Number(input)) ? Number(input) : undefined;
  }
  try {
    return JSON.parse(input);
  } catch {
    return undefined;
  }
}

function withValue(values: Arguments, [key = '', ...rest]: string[], value: unknown): Arguments {
  const inner = rest.length > 0 ? withValue(values[key] as Arguments, rest, value) : value;
  return { ...values, [key]: inner };
}

function humanize(key: string): string {
  const words = key.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').replace(/[_-]+/g, ' ');
  const sentence = words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();
  return sentence.replace(/\bid\b/i, 'ID');
}

function isListOfLines(value: unknown): value is string[] {
  return (
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((each) => typeof each === 'string' && /^.+$/.test(each))
  );
}

function isRecord(value: unknown): value is Arguments {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
