import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual, types } from 'node:util';
import { type ClassTransformOptions, instanceToPlain } from 'class-transformer';
import { type Json, TimeoutError, withDeadline } from '../../platform/index.js';
import { MAX_VALUES } from './cut-result.js';
import { type Finish, type Guide, ObjectViews, type Path, type Plan } from './object-views.js';
import { ToolImage } from './tool-image.js';
import {
  arrivalOf,
  bytesJson,
  contentOf,
  hasMethod,
  isObject,
  isPending,
  isPlain,
  scalarJson,
} from './value-shapes.js';

const MAX_DEPTH = 200;
const MAX_WAIT_MS = 2000;
/** Objects that all refer to each other can be reached in more ways than any result has room for. */
const MAX_REPEATS = 100;

const BACK_REFERENCE = '[back-reference]';
const REPEATED = '[shown elsewhere]';
const TOO_DEEP = '[left out: nested too deeply]';
const TOO_MANY = '[left out: the result is too large]';
const AN_IMAGE = '[left out: an image]';
const NOT_ARRIVED = '[left out: it did not arrive in time]';

export interface Serialization {
  options?: ClassTransformOptions;
  /** What the value is a copy of, as an `output` schema makes one. Its rules hold for the copy. */
  origin?: unknown;
  /** How long to wait for promises and the like inside the value, if that is under 2 s. */
  waitMs?: number;
  /** Gives the text that takes an image's place. Without it, images are left out. */
  markOf?: (image: ToolImage) => string;
}

/**
 * A value of the host's as JSON, with class-transformer's rules and `toJSON` applied at every depth.
 * Rejects only when the host's own code fails: a getter, a `toJSON` or a `@Transform`.
 */
export async function toResultJson(value: unknown, how: Serialization = {}): Promise<Json> {
  const walk = new ResultWalk(
    how.options ?? {},
    Math.min(how.waitMs ?? Infinity, MAX_WAIT_MS),
    how.markOf,
  );
  return (await walk.json(value, [], how.origin)) ?? null;
}

type Pending = Promise<Json | undefined>;
type Fields = Record<string, unknown>;

class ResultWalk implements Guide {
  private readonly views = new ObjectViews(this);
  /** Objects from which a back-reference has been reached. */
  private readonly entangled = new Set<object>();
  private readonly waitsUntil: number;
  /** The `toJSON` functions that have overflowed the stack. */
  private readonly overflowing = new Set<unknown>();
  private objects = 0;
  private repeats = 0;

  constructor(
    private readonly options: ClassTransformOptions,
    waitMs: number,
    private readonly markOf: (image: ToolImage) => string = () => AN_IMAGE,
  ) {
    this.waitsUntil = performance.now() + waitMs;
  }

  async json(value: unknown, path: Path, origin?: unknown): Pending {
    if (!isObject(value)) return scalarJson(value);
    const note = this.noteFor(value, path);
    if (note !== undefined) return note;
    const { view, finish } = this.planFor(value, [...path, value], origin);
    return finish(view && instanceToPlain(view, this.options));
  }

  noteFor(value: object, path: Path): string | undefined {
    const isInside = path.includes(value);
    if (isInside || (this.entangled.has(value) && ++this.repeats > MAX_REPEATS)) {
      for (const outer of path) this.entangled.add(outer);
      return isInside ? BACK_REFERENCE : REPEATED;
    }
    if (path.length > MAX_DEPTH) return TOO_DEEP;
    return ++this.objects > MAX_VALUES ? TOO_MANY : undefined;
  }

  /** Inside an instance even a plain object has rules, if its field has a `@Type`. */
  plan(value: object, outer: Path): Plan {
    const note = this.noteFor(value, outer);
    if (note !== undefined) return { finish: () => note };
    const path = [...outer, value];
    return isPlain(value) && !hasMethod(value, 'toJSON') && !isPending(value)
      ? this.byRules(value, path)
      : this.planFor(value, path);
  }

  private planFor(value: object, path: Path, origin?: unknown): Plan {
    if (isPending(value)) return { finish: () => this.awaited(value, path) };
    if (value instanceof ToolImage) return { finish: () => this.markOf(value) };
    const bytes = bytesJson(value);
    if (bytes !== undefined) return { finish: () => bytes };

    const own = this.ownJson(value);
    if (own !== value)
      return isPlain(own)
        ? this.copy(own, value, path)
        : { finish: () => this.json(own, path, value) };

    const source = isObject(origin) && origin !== value ? contentOf(origin) : undefined;
    const content = contentOf(value);
    if (Array.isArray(content)) {
      const originAt = (at: number): unknown => (Array.isArray(source) ? source[at] : source);
      return { finish: () => listOf(content, (item, at) => this.json(item, path, originAt(at))) };
    }
    if (isPlain(content)) {
      const isMadeByToJson = isObject(source) && path.includes(source);
      return this.copy(isMadeByToJson ? content : this.shownBy(source, content), source, path);
    }
    if (content !== value) return { finish: () => scalarJson(content) };
    if (!types.isNativeError(value)) return this.byRules(value, path);
    return this.byRules(value, path, [...new Set(['name', 'message', ...Object.keys(value)])]);
  }

  private byRules(value: object, path: Path, keys?: string[]): Plan {
    const view = this.views.of(value, path, keys);
    return { view, finish: (ruled) => this.resolved(ruled) };
  }

  /** A copy has no class any more, so each field that it shares with its origin gets the origin's rule. */
  private copy(copy: Fields, origin: unknown, path: Path): Plan {
    const prefixes = this.options.excludePrefixes ?? [];
    const keys = Object.keys(copy).filter(
      (key) => !prefixes.some((start) => key.startsWith(start)),
    );
    const source = (isObject(origin) ? origin : {}) as Fields;
    // Under a new key there may be another copy of the origin, as in `{ attributes: { ...this } }`.
    const copied = (key: string): Pending =>
      this.json(copy[key], path, key in source ? source[key] : origin);
    if (isPlain(source)) return { finish: () => recordOf(keys.map((key) => [key, copied(key)])) };

    const fields = source as Fields;
    const shared = new Set(
      keys.filter((key) => key in fields && typeof fields[key] !== 'function'),
    );
    const ruledOrCopied = async (key: string, ruled: Fields): Pending => {
      const byRule = await this.resolved(ruled[key]);
      if (Object.is(copy[key], fields[key])) return byRule;
      const hasOwnRule = !isDeepStrictEqual(byRule, await this.json(fields[key], path));
      return hasOwnRule ? withKeysOf(copy[key], byRule) : copied(key);
    };
    const entriesFor = (key: string, ruled: Fields): [string, Pending][] => {
      if (!shared.has(key)) return [[key, copied(key)]];
      if (key in ruled) return [[key, ruledOrCopied(key, ruled)]];
      // It is either excluded, or exposed under another name.
      return Object.keys(ruled)
        .filter((name) => !(name in fields) && isDeepStrictEqual(ruled[name], copy[key]))
        .map((name) => [name, this.resolved(ruled[name])]);
    };
    return {
      view: this.views.of(fields, path, [...shared]),
      finish: (ruled) => recordOf(keys.flatMap((key) => entriesFor(key, ruled as Fields))),
    };
  }

  /** The copy with each field of its origin as the origin's `toJSON` shows it, or leaves it out. */
  private shownBy(origin: unknown, copy: Fields): Fields {
    const shown = isObject(origin) ? this.ownJson(origin) : origin;
    if (shown === origin || !isPlain(shown)) return copy;
    const fields = origin as Fields;
    const entries = Object.entries(copy).flatMap(([key, field]) => {
      if (!Object.hasOwn(fields, key) || Object.is(shown[key], fields[key])) return [[key, field]];
      return key in shown ? [[key, withKeysOf(field, shown[key])]] : [];
    });
    return Object.fromEntries(entries) as Fields;
  }

  /**
   * What an object's `toJSON` gives, or else the object. A common one, `instanceToPlain(this)`, follows
   * back-references until the stack overflows, and is then called without the nested objects.
   */
  private ownJson(value: object): unknown {
    if (!hasMethod(value, 'toJSON')) return value;
    try {
      if (!this.overflowing.has(value.toJSON)) return value.toJSON();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.overflowing.add(value.toJSON);
    }
    return withoutEntering(value);
  }

  /** What class-transformer has made, with each promise of a nested object kept. */
  private async resolved(ruled: unknown): Pending {
    if (ruled instanceof Promise) {
      const kept: unknown = await ruled;
      if (!Array.isArray(kept) || typeof kept[0] !== 'function') return this.resolved(kept);
      return (kept[0] as Finish)(kept[1]);
    }
    if (Array.isArray(ruled)) return listOf(ruled, (item) => this.resolved(item));
    if (ruled instanceof Date) return ruled.toJSON();
    if (!isPlain(ruled)) return this.json(ruled, []);
    return recordOf(Object.entries(ruled).map(([key, field]) => [key, this.resolved(field)]));
  }

  private async awaited(value: object, path: Path): Pending {
    const waitMs = Math.max(this.waitsUntil - performance.now(), 0);
    const content = await withDeadline(waitMs, (signal) => arrivalOf(value, signal)).catch(
      (error: unknown) => {
        if (error instanceof TimeoutError) return NOT_ARRIVED;
        throw error;
      },
    );
    return this.json(content ?? null, path);
  }
}

/** `value` without the keys that `shape` lacks, at any depth. */
function withKeysOf<Value>(shape: unknown, value: Value): Value {
  if (Array.isArray(shape) && Array.isArray(value))
    return value.map((item: unknown, at) => withKeysOf(shape[at], item)) as Value;
  if (!isPlain(shape) || !isPlain(value)) return value;
  const kept = Object.keys(value).filter((key) => key in shape);
  return Object.fromEntries(kept.map((key) => [key, withKeysOf(shape[key], value[key])])) as Value;
}

async function listOf(items: unknown[], json: (item: unknown, at: number) => Pending): Pending {
  // One more than fits, so that the result is still seen to be too large.
  const all = await Promise.all(Array.from(items.slice(0, MAX_VALUES + 1), json));
  return all.map((item) => item ?? null);
}

async function recordOf(entries: [string, Pending][]): Pending {
  const values = await Promise.all(entries.map(([, value]) => value));
  return Object.fromEntries(
    entries.flatMap(([key], at) => (values[at] === undefined ? [] : [[key, values[at]]])),
  );
}

/** Calls `toJSON` on a copy with a marker for each nested object, so that it still decides which fields are shown. */
function withoutEntering(value: Record<'toJSON', () => unknown>): unknown {
  const nested = new Map<unknown, unknown>();
  const copy = Object.create(Object.getPrototypeOf(value) as object | null) as typeof value;
  for (const [key, field] of Object.entries<unknown>(value)) {
    const marker = isObject(field) && !(field instanceof Date) ? randomUUID() : undefined;
    if (marker) nested.set(marker, field);
    Reflect.set(copy, key, marker ?? field);
  }
  const shown = copy.toJSON();
  if (!isPlain(shown)) return shown;
  return Object.fromEntries(
    Object.entries(shown).map(([key, field]) => [key, nested.get(field) ?? field]),
  );
}
