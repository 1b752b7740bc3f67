import type { ActionResultRequest, PageAction } from 'nest-assistant/client';

/** The server waits for 60 seconds, and then ends the turn. */
const LONGEST_RUN_MS = 45_000;

// The model reads these, so they are not translated.
export const INTERRUPTED: ActionResultRequest = { status: 'unknown' };
export const GONE: ActionResultRequest = {
  status: 'failed',
  result: 'The page no longer has this action.',
};
const UNSETTLED: ActionResultRequest = {
  status: 'unknown',
  result: `The action had not ended after ${LONGEST_RUN_MS / 1_000} seconds.`,
};

/** The status stays, or the model would repeat what has been done. */
export function withoutResult({ status }: ActionResultRequest, why: string): ActionResultRequest {
  return { status, result: `The action has run, but its result is left out: it is ${why}.` };
}

/** Runs the page's own code, and says how that went, whatever the code does. */
export function outcomeOf(
  action: PageAction,
  args: Record<string, unknown>,
): Promise<ActionResultRequest> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LONGEST_RUN_MS, UNSETTLED);
    void new Promise((run) => run(action.run(args)))
      .then(succeeded, failed)
      .then(resolve)
      .finally(() => clearTimeout(timer));
  });
}

function succeeded(result: unknown): ActionResultRequest {
  const status = 'succeeded';
  try {
    return JSON.parse(JSON.stringify({ status, result }, onlyJson)) as ActionResultRequest;
  } catch {
    return withoutResult({ status }, 'not JSON');
  }
}

function failed(error: unknown): ActionResultRequest {
  console.error('A page action failed.', error);
  const message = (error as Partial<Error> | undefined)?.message ?? error;
  return { status: 'failed', result: typeof message === 'string' ? message : undefined };
}

/** `JSON.stringify` would drop a function in silence, and make `{}` of a `Map` or an element. */
function onlyJson(_key: string, value: unknown): unknown {
  const kind = Object.prototype.toString.call(value);
  if (!/ (Object|Array|String|Number|Boolean|Null|Undefined)]/.test(kind))
    throw new TypeError(kind);
  return value;
}
