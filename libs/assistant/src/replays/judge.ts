import { fingerprintOf } from '../tools/calls/call-identity.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import { ReplayCaseEntity } from './replay.entity.js';

/** A call, by what it asks. `arguments` is JSON. */
export type Asked = Pick<ToolCall, 'toolId' | 'arguments'>;

export type OpenCase = Asked & Pick<ReplayCaseEntity, 'approvalId' | 'isApproved'>;

export type JudgedCase = Pick<
  ReplayCaseEntity,
  'approvalId' | 'outcome' | 'reasonCode' | 'draftPreview'
>;

/** What a draft did in one recorded situation. */
export interface Attempt {
  proposed: (Asked & { preview: string })[];
  /** What the turn itself asked of its tools. A draft that asks the same has not changed another case. */
  recorded: Set<string>;
  /** Why the draft did not get to its end. */
  reasonCode: string | null;
}

export function judge(open: OpenCase, { proposed, recorded, reasonCode }: Attempt): JudgedCase {
  const { approvalId, isApproved, toolId } = open;
  const judged = { approvalId, reasonCode: null, draftPreview: null };
  if (proposed.some((call) => fingerprintOf(call) === fingerprintOf(open)))
    return { ...judged, outcome: isApproved ? 'kept' : 'repeated' };
  if (reasonCode !== null) return { ...judged, outcome: 'inconclusive', reasonCode };
  const other = proposed.find(
    (call) => call.toolId === toolId && !recorded.has(fingerprintOf(call)),
  );
  const approvedAs = other ? 'changed' : 'lost';
  return {
    ...judged,
    outcome: isApproved ? approvedAs : 'avoided',
    draftPreview: other?.preview ?? null,
  };
}
