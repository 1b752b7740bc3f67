import { isDeepStrictEqual } from 'node:util';
import type { StoredProposal } from '../../approvals/index.js';
import { isRecord, type JsonObject } from '../../platform/index.js';
import {
  askTool,
  type CatalogTool,
  fingerprintOf,
  onlyReads,
  succeeded,
  type ToolCall,
  type ToolOutcome,
} from '../../tools/index.js';
import { ReplayCaseEntity } from '../store/tables.js';

/** A call, by what it asks. `arguments` is JSON. */
type Asked = Pick<ToolCall, 'toolId' | 'arguments'>;

export interface OpenCase
  extends
    Asked,
    Pick<ReplayCaseEntity, 'approvalId' | 'isApproved'>,
    Pick<StoredProposal, 'conversationId' | 'openKey'> {
  /** As the model gave them, before any edit. */
  firstArguments: string;
}

export type JudgedCase = Pick<
  ReplayCaseEntity,
  'approvalId' | 'outcome' | 'reasonCode' | 'changedArguments'
>;

export type RecordedCall = Asked &
  Pick<ToolCall, 'status' | 'resultCode' | 'result' | 'isDeferred' | 'approvalId'>;

/** Answers a draft's calls with the recorded results of one turn, notes what the draft proposes, and judges that. */
export class Recording {
  /** Why the draft did not get to its end. */
  reasonCode: string | null = null;
  private readonly proposed: (Asked & { openKey?: string })[] = [];
  private readonly byFingerprint = new Map<string, RecordedCall[]>();

  /** `calls` are in the order that they were made. */
  constructor(calls: RecordedCall[]) {
    for (const call of calls.filter(hasJsonArguments)) {
      const key = fingerprintOf(call);
      this.byFingerprint.set(key, [...(this.byFingerprint.get(key) ?? []), call]);
    }
  }

  /** `awaiting` for a proposal, and nothing for a read that was not recorded. */
  answer(tool: CatalogTool, json: string, openKey?: string): ToolOutcome | 'awaiting' | undefined {
    const asked = { toolId: tool.id, arguments: json };
    const earlier = this.take(fingerprintOf(asked));
    const outcome = earlier?.result && !earlier.isDeferred ? (earlier as ToolOutcome) : undefined;

    if (tool.effect === 'mutation') {
      this.proposed.push({ ...asked, openKey });
      return outcome ?? 'awaiting';
    }
    // Saving a memory, handing off and making a request return nothing of use, so success is simulated.
    const tellsNothing =
      (tool.isOwn && tool.id !== askTool.id && !tool.untrustedOutput) || !onlyReads(tool);
    return outcome ?? (tellsNothing ? succeeded({ done: true }) : undefined);
  }

  /** Whether the turn waited for a person at this call, which gave it a new allowance of calls. */
  hasWaitedAt(asked: Asked): boolean {
    const [call] = this.byFingerprint.get(fingerprintOf(asked)) ?? [];
    return (
      call !== undefined &&
      (call.toolId === askTool.id || (call.approvalId !== null && !call.isDeferred))
    );
  }

  judge(open: OpenCase): JudgedCase {
    const { proposed, reasonCode } = this;
    const { approvalId, isApproved, toolId } = open;
    const judged = { approvalId, reasonCode: null, changedArguments: null };
    const isSame = (call: Asked, json: string): boolean =>
      fingerprintOf(call) === fingerprintOf({ toolId, arguments: json });
    if (isApproved && proposed.some((call) => isSame(call, open.arguments)))
      return { ...judged, outcome: 'kept' };
    // `openKey` comes from the tool's `proposalKey`, which says when two proposals are the same.
    if (
      !isApproved &&
      proposed.some((call) => call.openKey === open.openKey || isSame(call, open.firstArguments))
    )
      return { ...judged, outcome: 'repeated' };
    if (reasonCode !== null) return { ...judged, outcome: 'inconclusive', reasonCode };
    // Repeating a call of the original turn does not count as changing another.
    const other = proposed.find(
      (call) => call.toolId === toolId && !this.byFingerprint.has(fingerprintOf(call)),
    );
    const approvedAs = other ? 'changed' : 'lost';
    return {
      ...judged,
      outcome: isApproved ? approvedAs : 'avoided',
      changedArguments: other ? differences(open, other) : null,
    };
  }

  /** The same call gets its results in their order, and then the last again. */
  private take(fingerprint: string): RecordedCall | undefined {
    const calls = this.byFingerprint.get(fingerprint) ?? [];
    return calls.length > 1 ? calls.shift() : calls[0];
  }
}

/** A call that was refused keeps only the start of what the model wrote. */
function hasJsonArguments(call: RecordedCall): boolean {
  try {
    return isRecord(JSON.parse(call.arguments));
  } catch {
    return false;
  }
}

/**
 * The names of the proposal's arguments that differ. No values, and no names that the draft chose:
 * its author could have it copy into them a thread that they may not read.
 */
function differences(...calls: [Asked, Asked]): string[] {
  const [proposed = {}, drafted = {}] = calls.map(
    (call) => JSON.parse(call.arguments) as JsonObject,
  );
  return Object.keys(proposed).filter((name) => !isDeepStrictEqual(proposed[name], drafted[name]));
}
