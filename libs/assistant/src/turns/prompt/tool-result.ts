import type { ToolResultEntry } from '../../models/model-call.js';
import { succeeded, type ToolOutcome } from '../../tools/calls/tool-outcome.js';

const EDIT_NOTE =
  'The person changed the arguments before approving. This result is for editedArguments; do not repeat the original call.';

/** `editedArguments` is JSON, as is the result of a call that succeeded. */
export function toolResult(
  callId: string,
  outcome: ToolOutcome,
  editedArguments?: string,
): ToolResultEntry {
  const isError = outcome.status !== 'succeeded';
  const fields = isError
    ? `"success":false,"code":${JSON.stringify(outcome.resultCode)},"message":${JSON.stringify(outcome.result)}`
    : `"success":true,"data":${outcome.result}`;
  const edit = editedArguments ? `,"note":"${EDIT_NOTE}","editedArguments":${editedArguments}` : '';
  // A provider shows an error flag to the model as "it failed", which an unknown outcome did not.
  return {
    role: 'tool',
    callId,
    text: `{${fields}${edit}}`,
    isError: isError && outcome.status !== 'unknown',
  };
}

/** For a call whose proposal is deferred. */
export function awaitingResult(callId: string): ToolResultEntry {
  const message =
    'This is recorded for approval by other people, and has not been done. Say so, and do not propose it again.';
  return toolResult(callId, succeeded({ status: 'awaiting-approval', message }));
}
