import { isRecord, type Json, type JsonObject } from '../../platform/index.js';

/** A remote server's schema may refer to itself without end, or fan out. */
const MAX_STEPS = 200_000;
const MAX_REFERENCE_DEPTH = 32;

/** Schemas that must all hold, with no choice left among them. */
type Alternative = JsonObject[];

/**
 * Many models write `null` for an optional field that they do not need. It is dropped wherever the
 * JSON Schema that the model was shown has the field as optional and takes no null for it.
 */
export function withoutAbsentNulls(value: Json, schema: JsonObject): Json {
  return hasNull(value) ? new NullDropper(schema).drop(value, [schema]) : value;
}

/** `value` itself unless `path` leads to a field that is null. */
export function withoutNullAt(value: Json, [step, ...rest]: readonly PropertyKey[]): Json {
  const key = String(step);
  if (value === null || typeof value !== 'object' || !Object.hasOwn(value, key)) return value;
  const field = (value as JsonObject)[key] ?? null;
  if (rest.length === 0 && field === null && !Array.isArray(value))
    return Object.fromEntries(Object.entries(value).filter(([name]) => name !== key));
  const reduced = withoutNullAt(field, rest);
  if (reduced === field) return value;
  return Array.isArray(value) ? value.with(Number(key), reduced) : { ...value, [key]: reduced };
}

function hasNull(value: Json): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(hasNull));
}

class NullDropper {
  private steps = 0;

  constructor(private readonly root: JsonObject) {}

  /** `value` has to fit one of `schemas`. */
  drop(value: Json, schemas: (Json | undefined)[]): Json {
    if (value === null || typeof value !== 'object' || !hasNull(value)) return value;
    const fitting = [...new Set(schemas)]
      .flatMap((schema) => this.alternatives(schema))
      .filter((parts) => parts.every((part) => mayFit(value, part)));
    if (Array.isArray(value)) {
      const itemAt = (at: number): Json[] => fitting.flat().flatMap((part) => itemOf(part, at));
      return value.map((item, at) => this.drop(item, itemAt(at)));
    }
    const kept = Object.entries(value).filter(
      ([key, field]) => field !== null || !this.isAbsent(key, fitting),
    );
    const fieldAt = (key: string): Json[] => fitting.flat().flatMap((part) => fieldOf(part, key));
    return Object.fromEntries(kept.map(([key, field]) => [key, this.drop(field, fieldAt(key))]));
  }

  private isAbsent(key: string, fitting: Alternative[]): boolean {
    const declaring = fitting.filter((parts) =>
      parts.some((part) => declared(part, key).length > 0),
    );
    const takesNull = (parts: Alternative): boolean =>
      parts.flatMap((part) => declared(part, key)).every((field) => this.takesNull(field));
    const isOptional = (parts: Alternative): boolean =>
      !parts.some(({ required }) => listOf(required).includes(key));
    return !declaring.some(takesNull) && declaring.some(isOptional);
  }

  private takesNull(schema: Json): boolean {
    return this.alternatives(schema).some((parts) => parts.every((part) => mayFit(null, part)));
  }

  private alternatives(schema: Json | undefined, depth = 0): Alternative[] {
    if (schema === false) return [];
    if (!isRecord(schema) || depth > MAX_REFERENCE_DEPTH || ++this.steps > MAX_STEPS) return [[]];
    const expand = (part: Json | undefined): Alternative[] => this.alternatives(part, depth + 1);
    const choices = [schema.anyOf, schema.oneOf].filter((options) => Array.isArray(options));
    const demands = [
      ...(typeof schema.$ref === 'string' ? [expand(referredTo(schema.$ref, this.root))] : []),
      ...listOf(schema.allOf).map(expand),
      ...choices.map((options) => options.flatMap(expand)),
    ];
    return demands.reduce<Alternative[]>(
      (sofar, options) => {
        this.steps += sofar.length * options.length;
        if (this.steps > MAX_STEPS) return [[]];
        return sofar.flatMap((parts) => options.map((option) => [...parts, ...option]));
      },
      [[schema]],
    );
  }
}

/** By the type, the constants and the required keys, which is what tells a union's options apart. */
function mayFit(value: Json, schema: JsonObject): boolean {
  if (value === null && schema.nullable === true) return true;
  if (isRecord(schema.not) && Object.keys(schema.not).length === 0) return false;
  const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  const types = [schema.type ?? type].flat().map((each) => (each === 'integer' ? 'number' : each));
  if (!types.includes(type)) return false;
  if (typeof value !== 'object' || value === null) {
    const allowed = 'const' in schema ? [schema.const] : schema.enum;
    return !Array.isArray(allowed) || allowed.includes(value);
  }
  if (Array.isArray(value)) return true;
  const isTag = (field: Json): field is JsonObject =>
    isRecord(field) && ('const' in field || 'enum' in field);
  return (
    listOf(schema.required).every((key) => typeof key !== 'string' || Object.hasOwn(value, key)) &&
    Object.entries(value).every(
      ([key, field]) =>
        field === null ||
        declared(schema, key)
          .filter(isTag)
          .every((tag) => mayFit(field, tag)),
    )
  );
}

/** Nothing for a reference to another document. */
export function referredTo(reference: string, root: JsonObject): Json | undefined {
  const [document, ...keys] = reference.split('/');
  return keys
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<Json | undefined>(
      (schema, key) =>
        Array.isArray(schema) ? schema[Number(key)] : isRecord(schema) ? schema[key] : undefined,
      document === '#' ? root : undefined,
    );
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function declared({ properties }: JsonObject, key: string): Json[] {
  return isRecord(properties) && Object.hasOwn(properties, key) ? [properties[key] ?? true] : [];
}

function fieldOf(schema: JsonObject, key: string): Json[] {
  const own = declared(schema, key);
  return own.length > 0 ? own : [schema.additionalProperties ?? []].flat();
}

function itemOf({ prefixItems, items }: JsonObject, at: number): Json[] {
  return [listOf(prefixItems)[at] ?? (Array.isArray(items) ? items[at] : items) ?? []].flat();
}
