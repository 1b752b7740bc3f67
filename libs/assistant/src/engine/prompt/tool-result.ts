import type { StoredProposal } from '../../approvals/index.js';
import type { ToolResultEntry } from '../../models/index.js';
import { type EndedCall, succeeded, type ToolOutcome } from '../../tools/index.js';
import type { ConsultationResult } from '../store/tables.js';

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
    ...imagesIn(outcome),
  };
}

/** For a call whose proposal is deferred. */
export function awaitingResult(callId: string, editedArguments?: string): ToolResultEntry {
  const message =
    'This is recorded for approval by other people, and has not been done. Say so, and do not propose it again.';
  return toolResult(callId, succeeded({ status: 'awaiting-approval', message }), editedArguments);
}

/** For a consultation whose proposal the asker has decided: its answer, together with the outcome. */
export function consultationResult(
  callId: string,
  result: ConsultationResult,
  proposal: StoredProposal,
  ended: EndedCall,
  editedArguments?: string,
): ToolResultEntry {
  const { leftAs } = proposal.consultation ?? {};
  const others = result.approvalIds?.slice(0, -1) ?? [];
  const data = {
    ...result,
    decision: leftAs ? 'subject' : 'asker',
    approvalIds: [...others, leftAs ?? proposal.id],
    outcome: {
      toolId: ended.toolId,
      ...(JSON.parse(toolResult(callId, ended, editedArguments).text) as object),
    },
  };
  // Both parts have been cut to size already.
  return {
    role: 'tool',
    callId,
    text: JSON.stringify({ success: true, data }),
    isError: false,
    ...imagesIn(ended),
  };
}

function imagesIn({ status, images }: ToolOutcome): Pick<ToolResultEntry, 'images'> {
  return status === 'succeeded' && images?.length ? { images } : {};
}
