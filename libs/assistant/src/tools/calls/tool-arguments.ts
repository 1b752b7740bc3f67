import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import {
  abbreviate,
  cleanText,
  isNestedDeeperThan,
  isRecord,
  type Json,
  toCleanJson,
} from '../../platform/index.js';
import type { FieldError } from '../../wire.js';
import type { CatalogTool } from '../catalog/tool-source.js';
import { adapterOf, type InputFault } from '../input/input-adapter.js';
import { withoutAbsentNulls, withoutNullAt } from './absent-nulls.js';
import { MAX_PAYLOAD_BYTES, outcome, type ToolOutcome } from './tool-outcome.js';

const MAX_DEPTH = 64;
const MAX_FAULTS = 20;
/** An application's own validation errors come this way, and a model needs all of them. */
const MAX_FAULTS_CHARS = 16_000;

export interface ArgumentFault {
  /** Empty when it concerns the arguments as a whole. */
  path: string;
  reason: FieldError;
  message: string;
}

export interface ValidArguments {
  /** What is stored, shown and hashed. */
  json: string;
  /** What the schema makes of `json`, for the host's code. */
  input: unknown;
  /** Where a text had to be cleaned to be stored. */
  cleaned?: ArgumentFault;
}

type ParsedArguments = ValidArguments | { faults: ArgumentFault[] };

type Schemas = Pick<CatalogTool, 'input' | 'offer'>;

function wholeFault(reason: FieldError, message: string): ParsedArguments {
  return { faults: [{ path: '', reason, message }] };
}

const TOO_LARGE = wholeFault('too-long', 'they are over 64 KB');

export function describeFaults(faults: ArgumentFault[]): string {
  const clauses = faults.map(({ path, message }) => (path ? `${path}: ${message}` : message));
  return `The arguments are not valid: ${clauses.join('; ')}.`;
}

export function invalidArguments(faults: ArgumentFault[]): ToolOutcome {
  const result = abbreviate(cleanText(describeFaults(faults)), MAX_FAULTS_CHARS);
  return { ...outcome('failed', 'ai-tool-invalid-arguments', ''), result };
}

/**
 * `given` is JSON text, or what was parsed from it. Text that was cut off is refused, and never
 * repaired into something that was not said.
 */
export async function parseArguments(
  tool: Schemas,
  given: string | object,
): Promise<ParsedArguments> {
  if (typeof given !== 'string') return parseValue(tool, given);
  if (Buffer.byteLength(given) > MAX_PAYLOAD_BYTES) return TOO_LARGE;
  let value: unknown;
  try {
    value = JSON.parse(given.trim() || '{}');
  } catch {
    return wholeFault('invalid', 'they are not complete JSON, and may have been cut off');
  }
  return parseValue(tool, value, given);
}

/** `text` is what `value` was parsed from, where that is known. */
async function parseValue(
  { input: schema, offer }: Schemas,
  value: unknown,
  text?: string,
): Promise<ParsedArguments> {
  if (!isRecord(value)) return wholeFault('invalid', 'they must be a JSON object');
  if (isNestedDeeperThan(value, MAX_DEPTH)) {
    return wholeFault('too-long', `they are nested more than ${MAX_DEPTH} levels deep`);
  }
  const infidelity = findInfidelity(text ?? JSON.stringify(value, keepingInfinity));
  if (infidelity?.isCleanable === false) return { faults: [infidelity.fault] };
  const { given, parsed } = await parseLeniently(
    schema,
    withoutAbsentNulls(toCleanJson(value), offer.parameters),
  );
  if (!parsed.success) return { faults: parsed.error.issues.slice(0, MAX_FAULTS).map(toFault) };

  const json = JSON.stringify(await storedForm(schema, given, parsed.data));
  if (Buffer.byteLength(json) > MAX_PAYLOAD_BYTES) return TOO_LARGE;
  return { json, input: parsed.data, cleaned: infidelity?.fault };
}

/** JSON Schema cannot say of every field that it takes no null. Where zod refuses one, it is tried as absent. */
async function parseLeniently(
  schema: z.ZodType,
  given: Json,
): Promise<{ given: Json; parsed: z.ZodSafeParseResult<unknown> }> {
  const parsed = await z.safeParseAsync(schema, given, { reportInput: true });
  const paths = parsed.error?.issues.map(({ path }) => path) ?? [];
  const reduced = paths.reduce(withoutNullAt, given);
  if (reduced === given) return { given, parsed };
  const again = await z.safeParseAsync(schema, reduced, { reportInput: true });
  return again.success ? { given: reduced, parsed: again } : { given, parsed };
}

/** A number too large to parse has become infinite, which JSON would write as `null`. */
function keepingInfinity(_key: string, item: unknown): unknown {
  return typeof item === 'number' && !Number.isFinite(item) ? Number.MAX_VALUE : item;
}

/**
 * The stored form is parsed again before it runs, and must then give the same input. That is usually
 * the schema's output, but not where a second pass would transform a value once more.
 */
async function storedForm(schema: z.ZodType, given: Json, input: unknown): Promise<Json> {
  const forms = adapterOf(schema)?.storedForms?.(given, input);
  if (forms) return forms.find((form) => !findInfidelity(JSON.stringify(form))) ?? given;
  const output = toCleanJson(input);
  if (isDeepStrictEqual(output, given)) return output;
  for (const candidate of [output, withKeysOf(output, given)].filter(isRecord)) {
    if (findInfidelity(JSON.stringify(candidate))) continue;
    const again = await z.safeParseAsync(schema, candidate);
    if (again.success && isDeepStrictEqual(again.data, input)) return candidate;
  }
  return given;
}

/** The given values, with the defaults that the schema added and without the keys that it dropped. */
function withKeysOf(output: Json, given: Json | undefined): Json {
  if (given === undefined) return output;
  if (Array.isArray(output) && Array.isArray(given)) {
    return output.map((item, index) => withKeysOf(item, given[index]));
  }
  if (!isRecord(output) || !isRecord(given)) return given;
  const own = new Map(Object.entries(given));
  return Object.fromEntries(
    Object.entries(output).map(([key, value]) => [key, withKeysOf(value, own.get(key))]),
  );
}

function toFault(issue: z.core.$ZodIssue): ArgumentFault {
  const fault = { path: issue.path.map(String).join('.'), message: issue.message };
  const adapted = issue.code === 'custom' && (issue.params?.adapted as InputFault | undefined);
  if (adapted) return { ...fault, reason: adapted.reason };
  if (issue.code === 'too_big' && issue.origin !== 'number')
    return { ...fault, reason: 'too-long' };
  const isMissing = issue.code !== 'custom' && issue.input === undefined;
  return { ...fault, reason: isMissing ? 'required' : 'invalid' };
}

interface Infidelity {
  fault: ArgumentFault;
  /** Only a text holds something that cannot be stored, and it would be usable without. */
  isCleanable: boolean;
}

/** Strings, numbers and punctuation. The text is valid JSON, so nothing else matters. */
const TOKENS = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|[{}[\],]/g;
const NUMBER = /^-?(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i;

/** From here on a number is written with an exponent, and nobody takes it for an id. */
const EXPONENT_FROM = 1e21;
const EXACT_DIGITS = 15;

/** The first thing in valid JSON that parsing or storing would change. What can be cleaned comes last. */
function findInfidelity(json: string): Infidelity | undefined {
  const open: { at: string | number; keys?: Set<string>; expectsKey?: boolean }[] = [];
  const faultHere = (message: string): ArgumentFault => {
    return { path: cleanText(open.map(({ at }) => at).join('.')), message, reason: 'invalid' };
  };
  let cleanable: Infidelity | undefined;
  for (const [token] of json.matchAll(TOKENS)) {
    const inner = open.at(-1);
    let message: string | undefined;
    if (token === '{') open.push({ at: '', keys: new Set(), expectsKey: true });
    else if (token === '[') open.push({ at: 0 });
    else if (token === '}' || token === ']') open.pop();
    else if (token === ',' && inner) {
      if (typeof inner.at === 'number') inner.at++;
      else inner.expectsKey = true;
    } else if (!token.startsWith('"')) message = faultOfNumber(token);
    else if (inner?.keys && inner.expectsKey) {
      const key = JSON.parse(token) as string;
      message = faultOfKey(key, inner.keys);
      inner.keys.add(key);
      Object.assign(inner, { at: key, expectsKey: false });
    } else if (cleanable === undefined) {
      const fault = faultOfText(JSON.parse(token) as string);
      if (fault) cleanable = { fault: faultHere(fault), isCleanable: true };
    }
    if (message) return { fault: faultHere(message), isCleanable: false };
  }
  return cleanable;
}

function faultOfKey(key: string, earlier: Set<string>): string | undefined {
  if (earlier.has(key)) return 'this key is given twice';
  return key === '__proto__' ? 'no key may have this name' : faultOfText(key);
}

function faultOfText(text: string): string | undefined {
  if (text.includes('\0')) return 'text cannot hold the character U+0000';
  return text.isWellFormed() ? undefined : 'text cannot hold half of a surrogate pair';
}

function faultOfNumber(written: string): string | undefined {
  const value = Number(written);
  const { digits, exponent } = decimalOf(written);
  if (Object.is(value, -0) && digits === '') return 'write 0, and not -0';
  const read = decimalOf(String(value));
  // A larger integer may have been rounded before it came here, as by an MCP client.
  const isInRange =
    Math.abs(value) <= Number.MAX_SAFE_INTEGER ||
    (Math.abs(value) >= EXPONENT_FROM && digits.length <= EXACT_DIGITS);
  if (isInRange && read.digits === digits && read.exponent === exponent) return undefined;
  return 'this number cannot be held exactly, so write it as a string if the field takes one';
}

/** The same for all ways to write one magnitude. */
function decimalOf(written: string): { digits: string; exponent: number } {
  const [, whole = '', fraction = '', power = '0'] = NUMBER.exec(written) ?? [];
  const all = whole + fraction;
  const start = all.search(/[1-9]/);
  if (start < 0) return { digits: '', exponent: 0 };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return { digits: all.slice(start, end), exponent: Number(power) + whole.length - start };
}
