import { memoryTool } from '../../conversations/index.js';
import {
  fingerprintOf,
  isPlan,
  NOT_REPEATED,
  outcome,
  TIMED_OUT,
  type ToolOutcome,
} from '../../tools/index.js';
import type { EndingCall } from '../store/replacements.repository.js';

const ASK_ANEW = 'If the person wants it once more, they can ask for that in a new message.';

function notAgain(result: string): ToolOutcome {
  return outcome('not-executed', 'assistant-already-done', result);
}

/** It does not say that the change still holds, since a later one may have overwritten it. */
const ALREADY_DONE = notAgain(
  `Not run again: this same change was made for an earlier answer to this request. Tell the person so. ${ASK_ANEW}`,
);

const ALREADY_UNDONE = notAgain(
  `Not run again: this same change was made for an earlier answer to this request, and has been undone since. ${ASK_ANEW}`,
);

/** Those of `calls` that have changed something, or may have. The steps of a plan run when the plan does. */
export function changesAmong<Call extends EndingCall>(calls: Call[]): Call[] {
  const runningIds = new Set(
    calls.filter(({ status }) => status === 'running').map(({ id }) => id),
  );
  return calls.filter(({ status, planId, execution, resultCode, attempts }) => {
    if (status === 'awaiting-approval') return runningIds.has(planId ?? '');
    if (status === 'failed')
      return execution === 'idempotent' && resultCode === TIMED_OUT.resultCode && attempts > 0;
    return status === 'succeeded' || status === 'running' || status === 'unknown';
  });
}

/**
 * The answer to each call that would make one of these changes again, by its fingerprint. A thread's
 * notes are written whole, so writing them again adds nothing, and the last answer's have to hold.
 */
export function refusalsFor(changes: EndingCall[]): Record<string, ToolOutcome> {
  const entries = changes
    .filter((change) => !isPlan(change) && change.toolId !== memoryTool.id)
    .flatMap((change) =>
      [change.arguments, ...change.proposedArguments]
        .filter(isJson)
        .map((given) => [fingerprintOf({ ...change, arguments: given }), refusalFor(change)]),
    );
  return Object.fromEntries(entries) as Record<string, ToolOutcome>;
}

function refusalFor({ status, isUndone }: EndingCall): ToolOutcome {
  if (isUndone) return ALREADY_UNDONE;
  return status === 'succeeded' ? ALREADY_DONE : NOT_REPEATED;
}

/** An erasure leaves a mark in the place of arguments. */
function isJson(text: string): boolean {
  return text.startsWith('{');
}
