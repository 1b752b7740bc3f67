import { type Context, createContext, Script } from 'node:vm';
import type { JsonObject } from '../../platform/index.js';

const TIMEOUT_MS = 500;
const CALL_WORK = new Script('work()');
let scratch: Context | undefined;

/** Gives what is wrong, if anything is. Throws if the schema loops, or takes too long over this value. */
export type SchemaCheck = (value: unknown) => string | undefined;

/** For a JSON Schema from outside the application. Rejects if it cannot be compiled. */
export async function compileCheck(schema: JsonObject): Promise<SchemaCheck> {
  const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/client/validators/ajv');
  // With `$async` a check would give a promise, whose rejection nothing handles.
  const synchronous: object = { ...schema, $async: undefined };
  // One validator for each schema, since a validator remembers schemas by their `$id`.
  const validate = withTimeLimit(() => new AjvJsonSchemaValidator().getValidator(synchronous));
  return (value) => withTimeLimit(() => validate(value).errorMessage);
}

/** A pattern can backtrack for ever, and only a script's time limit interrupts that. */
function withTimeLimit<T>(work: () => T): T {
  scratch ??= createContext();
  scratch.work = work;
  try {
    return CALL_WORK.runInContext(scratch, { timeout: TIMEOUT_MS }) as T;
  } finally {
    scratch.work = undefined;
  }
}
