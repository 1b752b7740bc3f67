import { Injectable, Logger } from '@nestjs/common';
import {
  errorType,
  isRehearsal,
  type Json,
  Lifecycle,
  StartupProblems,
  toCleanJson,
} from '../../platform/index.js';
import { withoutAbsentNulls } from '../calls/absent-nulls.js';
import { isSensitive } from '../calls/call-views.js';
import type { ToolOutcome } from '../calls/tool-outcome.js';
import { ToolCatalog } from '../catalog/tool-catalog.service.js';
import { MAX_VALUES } from '../results/cut-result.js';
import type { ToolCall } from '../store/tables.js';
import { type DisplaySchema, readDisplaySchema } from './display-schema.js';
import { withNamedFields } from './named-fields.js';

const MAX_DISPLAY_KB = 512;

/** Makes what a person's screen gets of a result, for the tools that declare `display`. */
@Injectable()
export class Displays {
  private readonly logger = new Logger('Assistant');
  private readonly schemas = new Map<string, DisplaySchema>();

  constructor(catalog: ToolCatalog, problems: StartupProblems, lifecycle: Lifecycle) {
    lifecycle.on('load', () => {
      for (const { id, where, display, classification } of catalog.tools) {
        if (display === undefined) continue;
        if (isSensitive(classification)) {
          this.logger.warn(`${where} is ${classification}, so its display is never shown.`);
          continue;
        }
        try {
          this.schemas.set(id, readDisplaySchema(display));
        } catch (error) {
          problems.add(`${where}.display`, (error as Error).message);
        }
      }
    });
  }

  /**
   * For the outcome of a call that has succeeded. `result` has been serialized, so its excluded
   * fields are gone. It never rejects: a fault costs only the display.
   */
  async addTo(outcome: ToolOutcome, call: ToolCall, result: () => Json): Promise<ToolOutcome> {
    const schema = this.schemas.get(call.toolId);
    if (schema === undefined || !isOnScreen(call)) return outcome;
    const made = await displayOf(result(), schema).catch((error: unknown) => ({
      fault: `its schema failed with ${errorType(error)}`,
    }));
    if (typeof made === 'string') return { ...outcome, display: made };
    this.logger.warn(`A call of ${call.toolId} has no display, because ${made.fault}.`);
    return outcome;
  }
}

/**
 * A call without a turn is in no transcript. What a consulted agent proposed shows in its asker's chat,
 * also when it runs with the rights of someone else.
 */
function isOnScreen({ turnId, undoOf, thread, actorId }: ToolCall): boolean {
  const readerId = thread?.consultation?.askerId ?? actorId;
  return turnId !== null && undoOf === null && readerId === actorId && !isRehearsal();
}

async function displayOf(
  result: Json,
  { shape, validate }: DisplaySchema,
): Promise<string | { fault: string }> {
  // A column without a value is null, where a schema usually calls the field optional.
  const parsed = await validate(withNamedFields(withoutAbsentNulls(result, shape), shape));
  if (parsed.issues !== undefined) {
    const steps = Array.from(parsed.issues[0]?.path ?? [], (step) =>
      String(typeof step === 'object' ? step.key : step),
    );
    // The key of a record is content, and so is a validator's message.
    const names = JSON.stringify(shape);
    const path = steps.map((step) => (names.includes(`${JSON.stringify(step)}:`) ? step : '*'));
    return { fault: `its result does not fit at "${path.join('.')}"` };
  }
  const display = toCleanJson(parsed.value);
  const json = JSON.stringify(display);
  const isTooLarge = hasCutList(display) || Buffer.byteLength(json) > MAX_DISPLAY_KB * 1024;
  return isTooLarge ? { fault: `it is over ${MAX_DISPLAY_KB} KB or ${MAX_VALUES} items` } : json;
}

/** Serializing reads a list only to one item past its limit. */
function hasCutList(value: Json): boolean {
  if (Array.isArray(value) && value.length > MAX_VALUES) return true;
  return typeof value === 'object' && value !== null && Object.values(value).some(hasCutList);
}
