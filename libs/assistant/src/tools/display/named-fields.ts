// Libraries differ in what they do with a field that a schema does not name: some drop it, some keep
// it and some refuse it. So those fields are taken out before any library sees the value.
import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { listOf, referredTo } from '../calls/absent-nulls.js';

/** On a part of a JSON Schema whose validator wants a `Date`, and not its text. */
export const DATE_MARK = 'x-date';

/**
 * `value` with only the fields that the JSON Schema `root` names, in the schema's order. What it takes
 * as a record, or as any value, stays whole.
 */
export function withNamedFields(value: Json, root: JsonObject): unknown {
  const reduce = (part: Json, schemas: (Json | undefined)[]): unknown => {
    const parts = partsOf(schemas, root);
    if (typeof part === 'string' && parts.some((each) => each[DATE_MARK]))
      return new Date(part).toJSON() === part ? new Date(part) : part;
    if (Array.isArray(part)) {
      const itemsAt = (at: number): (Json | undefined)[] =>
        parts.map(({ prefixItems, items }) => listOf(prefixItems)[at] ?? items);
      return part.map((item, at) => reduce(item, itemsAt(at)));
    }
    if (!isRecord(part)) return part;
    const named = parts.flatMap(({ properties }) => (isRecord(properties) ? [properties] : []));
    const ofRecords = parts.flatMap(({ properties, additionalProperties: values }) =>
      properties === undefined && values ? [values] : [],
    );
    const isOpen = named.length === 0 || ofRecords.length > 0;
    const keys = new Set([...named.flatMap(Object.keys), ...(isOpen ? Object.keys(part) : [])]);
    const entries = [...keys]
      .filter((key) => Object.hasOwn(part, key))
      .map((key) => {
        const own = named.filter((fields) => Object.hasOwn(fields, key));
        const schemas = own.length > 0 ? own.map((fields) => fields[key]) : ofRecords;
        return [key, reduce(part[key] ?? null, schemas)];
      });
    return Object.fromEntries(entries);
  };
  return reduce(value, [root]);
}

/** The schemas, with all that they refer to or are made of. */
function partsOf(schemas: (Json | undefined)[], root: JsonObject): JsonObject[] {
  const parts = new Set(schemas.filter((schema): schema is JsonObject => isRecord(schema)));
  for (const { $ref, anyOf, oneOf, allOf } of parts) {
    const inner = [anyOf, oneOf, allOf].flatMap(listOf);
    for (const each of [typeof $ref === 'string' && referredTo($ref, root), ...inner])
      if (isRecord(each)) parts.add(each);
  }
  return [...parts];
}
