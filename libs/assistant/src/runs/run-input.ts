import type { Agent } from '../agents/index.js';
import type {
  FilesToSend,
  MessageContent,
  MessageEntity,
  StoredPart,
  ThreadSeed,
} from '../conversations/index.js';
import {
  type Audit,
  isUsableId,
  type Origin,
  originOf,
  type ResolvedSubject,
  type SubjectReference,
} from '../governance/index.js';
import {
  type Caller,
  type Cause,
  type Condition,
  tenantKey,
  type Write,
} from '../platform/index.js';
import type { Receipt, WhenBusy } from '../wire.js';

/** What an event, a schedule, a webhook or another agent has for an agent. A stored format. */
export interface RunInput {
  /** Also the channel in the audit. */
  source: 'event' | 'schedule' | 'webhook' | 'hand-off' | 'request';
  agentId: string;
  triggerId: string;
  subject: SubjectReference;
  /** Without one, the subject's own counts. */
  tenantId?: string;
  /** False if the sender gave `tenantId: null`. Otherwise a host with tenants refuses an input without one. */
  needsTenant?: boolean;
  /** Cleaned, and cut to `maxMessageChars`, when it is accepted. */
  text: string;
  whenBusy: WhenBusy;
  initiatorIds: string[];
  /** Of the inputs of a tenant that share one, the first that is not rejected counts. */
  deduplicationKey?: string;
  /** The run or person that set it off. It continues that run's chain, and has the same payers. */
  cause?: Cause;
  /** What a hand-off or a request carries along from where it was made. */
  handOff?: { depth: number; isUnattended: boolean; hasOutsideText: boolean };
}

export function originOfInput({ tenantId = '', agentId, source, initiatorIds }: RunInput): Origin {
  return { tenantId, actorId: initiatorIds[0] ?? null, agentId, channel: source };
}

/** The audit event for an input that reaches no thread. A subject that is no valid id may be content, and is left out. */
export function rejectionOf(audit: Audit, input: RunInput, code: string): Write {
  const { triggerId, subject } = input;
  return audit.event('TriggerReceived', originOfInput(input), {
    triggerId,
    subjectType: isUsableId(subject.type) ? subject.type : undefined,
    subjectId: isUsableId(subject.id) ? subject.id : undefined,
    status: 'rejected',
    code,
  });
}

export function rejectedReceipt(triggerId: string | null, reasonCode: string): Receipt {
  return { triggerId, outcome: 'rejected', runId: null, conversationId: null, reasonCode };
}

export type InputMessage = { parts: StoredPart[] } & Pick<
  MessageContent,
  'sender' | 'writtenFor' | 'timeZone'
> &
  (
    | { authorKind: 'trigger'; sender: string }
    | { authorKind: 'person'; authorActorId: string; clientMessageId?: string }
  );

/** The sender of the input that stands in for a message, when a person starts a run without one. */
export const MANUAL_START = 'manual';

/** Who wrote a message, or started a run without one. */
export function personBehind({ authorActorId, content }: MessageEntity): string | undefined {
  return authorActorId ?? (content.sender === MANUAL_START ? content.writtenFor?.[0] : undefined);
}

/** A message, a trigger's input or a retry for a thread, once its agent and subject are known. */
export interface ThreadEntry {
  seed: ThreadSeed & { agent: Agent };
  origin: Origin;
  triggerId: string | null;
  whenBusy: WhenBusy;
  initiatorIds: string[];
  payerIds: string[];
  /** A person who becomes a participant by it. */
  participantId?: string;
  deduplicationKey?: string;
  isUnattended: boolean;
  depth: number;
  causeIds: string[];
  hasOutsideText: boolean;
  /** The call or the pending trigger that brings it has not been ended or erased, nor a file of it removed. */
  isStillWanted?: Condition;
  /** Only for a message with files. */
  markFilesSent?: Write;
  /** A retry brings no message, and names the inputs of an earlier run. */
  input: InputMessage | { inputsOf: string; firstInputId: string; resumes: string | null };
}

export function entryBy(
  caller: Caller,
  agent: Agent,
  about: ResolvedSubject,
  input: ThreadEntry['input'],
): ThreadEntry {
  const { actor } = caller;
  return {
    seed: { tenantId: tenantKey(actor), agent, about },
    origin: originOf(caller, agent.id),
    triggerId: null,
    whenBusy: 'coalesce',
    initiatorIds: [actor.id],
    payerIds: [actor.id],
    participantId: actor.id,
    isUnattended: false,
    depth: 0,
    causeIds: [],
    hasOutsideText: false,
    input,
  };
}

export function withFiles(entry: ThreadEntry, { areThere, markSent }: FilesToSend): ThreadEntry {
  return { ...entry, hasOutsideText: true, isStillWanted: areThere, markFilesSent: markSent };
}
