// What a page says that it can do. It comes with a request, so nothing in it is taken on trust.
import { z } from 'zod';
import {
  type AssistantError,
  cleanText,
  escapeTags,
  invalidField,
  isNestedDeeperThan,
  isRecord,
  type Json,
  type JsonObject,
  toCleanJson,
} from '../../platform/index.js';
import { referredTo } from '../calls/absent-nulls.js';
import { compileCheck, type SchemaCheck } from '../input/json-schema-check.js';
import { Memo } from './memo.js';

const MAX_DESCRIPTION_CHARS = 1000;
const MAX_SCHEMA_BYTES = 8 * 1024;
const MAX_SCHEMA_DEPTH = 32;
const MAX_SCHEMA_PARTS = 2000;
const NO_ARGUMENTS = { type: 'object', properties: {}, additionalProperties: false };
const CLOSING_TAG = /<\s*\//;
const CHECKED_FORMAT = /^(date|time|date-time|duration|email|uri|uri-reference|uuid)$/;

export interface DeclaredAction {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

/** A page with those of its actions that the agent allows. A stored format. */
export interface DeclaredPage {
  id: string;
  actions: DeclaredAction[];
}

const actionSchema = z.object({
  name: z.string(),
  description: z.string().max(MAX_DESCRIPTION_CHARS),
  inputSchema: z.record(z.string(), z.unknown()).nullish(),
});

const pageSchema = z.object({
  id: z.string().min(1).max(200),
  actions: z.array(z.looseObject({ name: z.string() })),
});

/** Describes `page` in a request. */
export const sendingPageSchema = pageSchema.extend({ actions: z.array(actionSchema) });

/** A page sends the same schemas with every message, and compiling one takes milliseconds. */
const checks = new Memo<SchemaCheck>();

export async function checkFor(schema: JsonObject): Promise<SchemaCheck> {
  const key = JSON.stringify(schema);
  return (
    checks.get(key) ??
    checks.keep(key, await compileCheck(JSON.parse(key, withoutOtherFormats) as JsonObject))
  );
}

/** The validator would write a format that it does not know to the console. */
function withoutOtherFormats(key: string, value: unknown): unknown {
  const isOther = key === 'format' && typeof value === 'string' && !CHECKED_FORMAT.test(value);
  return isOther ? undefined : value;
}

/**
 * Passes over the actions that the agent does not allow, since one page serves all agents, and refuses
 * a fault in the others. They come back in the order of their names, so that a provider's cache of the
 * prompt outlasts a page that declares them in another order.
 */
export async function readPage(
  given: unknown,
  { pageActions = [] }: { pageActions?: readonly string[] },
): Promise<DeclaredPage | undefined> {
  if (given === undefined || given === null) return undefined;
  const page = parse(pageSchema, given, 'page');
  const actions: DeclaredAction[] = [];
  for (const [at, action] of page.actions.entries()) {
    if (!pageActions.includes(action.name)) continue;
    const field = `page.actions.${at}`;
    const { name, description, inputSchema } = parse(actionSchema, action, field);
    if (actions.some((other) => other.name === name))
      throw invalidField(`${field}.name`, 'invalid', `The page declares "${name}" twice.`);
    actions.push({
      name,
      description: escapeTags(cleanText(description)),
      inputSchema: await readSchema(inputSchema ?? NO_ARGUMENTS, name, `${field}.inputSchema`),
    });
  }
  actions.sort((one, other) => (one.name < other.name ? -1 : 1));
  return actions.length > 0 ? { id: cleanText(page.id), actions } : undefined;
}

function parse<Value>(schema: z.ZodType<Value>, given: unknown, field: string): Value {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const { path = [], code, message = 'Invalid' } = parsed.error.issues[0] ?? {};
  const where = [field, ...path].join('.');
  throw invalidField(where, code === 'too_big' ? 'too-long' : 'invalid', `${where}: ${message}.`);
}

async function readSchema(given: object, name: string, field: string): Promise<JsonObject> {
  const fault = (problem: string, reason: 'invalid' | 'too-long' = 'invalid'): AssistantError =>
    invalidField(field, reason, `The schema of the action "${name}" ${problem}.`);
  if (isNestedDeeperThan(given, MAX_SCHEMA_DEPTH))
    throw fault(`is nested more than ${MAX_SCHEMA_DEPTH} levels deep`, 'too-long');
  if (Buffer.byteLength(JSON.stringify(given)) > MAX_SCHEMA_BYTES)
    throw fault(`is over ${MAX_SCHEMA_BYTES / 1024} KB`, 'too-long');

  // Prose can be escaped. A name or a value cannot, since the model has to write it back as it is.
  const text = JSON.stringify(toCleanJson(given), (key, value: unknown) =>
    typeof value === 'string' && (key === 'description' || key === 'title')
      ? escapeTags(value)
      : value,
  );
  if (CLOSING_TAG.test(text)) throw fault('has a closing tag in a name or a value');
  const schema: JsonObject = { type: 'object', ...(JSON.parse(text) as JsonObject) };
  if (schema.type !== 'object' || !isRecord(schema.properties ?? {}))
    throw fault('must describe an object');
  try {
    expectPlainReferences(schema);
    await checkFor(schema);
  } catch (error) {
    throw fault(`cannot be used: ${(error as Error).message}`);
  }
  return schema;
}

/** Through its references a small schema can stand for one that is endless, or that takes seconds to check. */
function expectPlainReferences(root: JsonObject): void {
  let count = 0;
  const visit = (part: Json, outer: Json[]): void => {
    if (typeof part !== 'object' || part === null) return;
    if (outer.includes(part)) throw new Error('it refers to itself');
    if (++count > MAX_SCHEMA_PARTS)
      throw new Error(`with its references it has over ${MAX_SCHEMA_PARTS} parts`);
    const path = [...outer, part];
    for (const [key, value] of Object.entries(part)) {
      if (typeof value !== 'string') visit(value, path);
      else if (/^\$(ref|dynamicRef|recursiveRef)$/.test(key)) {
        const target = referredTo(value, root);
        if (target === undefined) throw new Error(`it has no part "${value}"`);
        visit(target, path);
      } else if (key === '$id' && part !== root) throw new Error('only its root may have an $id');
    }
  };
  visit(root, []);
}
