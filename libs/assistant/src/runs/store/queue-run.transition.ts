import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AgentsRepository } from '../../agents/index.js';
import {
  ConversationsRepository,
  idOfSeed,
  type MessageContent,
  type MessageEntity,
  MessagesRepository,
  toPlainMessage,
} from '../../conversations/index.js';
import { TurnsRepository } from '../../engine/index.js';
import { Audit, Budgets } from '../../governance/index.js';
import {
  allOf,
  ALWAYS,
  condition,
  Database,
  DomainEvents,
  expression,
  firstRow,
  fromGuard,
  GUARD,
  LOST_RACE,
  type LostRace,
  NO_CONDITION,
  NOW,
  query,
  withItems,
  type Write,
} from '../../platform/index.js';
import type { Receipt, RefusalCode } from '../../wire.js';
import {
  type InputMessage,
  rejectedReceipt,
  rejectionOf,
  type RunInput,
  type ThreadEntry,
} from '../run-input.js';
import type { Placement } from '../run-rules.js';
import { RunsRepository } from './runs.repository.js';
import { type ReceiptEntity, RECEIPTS, RUNS } from './tables.js';

/** Once a run has gathered this much input, further inputs go to a new run. */
const MAX_GATHERED_CHARS = 200_000;

/** What decides where an entry goes. */
export interface ThreadState {
  /** Of an earlier entry with the same deduplication key. */
  earlier?: ReceiptEntity;
  isSent: boolean;
  isStillWanted: boolean;
  isBusy: boolean;
  gathering?: { id: string; wasStopped: boolean };
  hasRunsLeft: boolean;
  hasPeopleWithRoom: boolean;
}

/** Stores an entry in its thread: the message, the run that it starts or joins, and the receipt. */
@Injectable()
export class QueueRun {
  constructor(
    private readonly database: Database,
    private readonly runs: RunsRepository,
    private readonly threads: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly budgets: Budgets,
    private readonly agents: AgentsRepository,
    private readonly audit: Audit,
    private readonly events: DomainEvents,
  ) {}

  async read(entry: ThreadEntry): Promise<ThreadState> {
    const { seed, input, payerIds, isUnattended } = entry;
    const conversationId = idOfSeed(seed);
    const { agent, tenantId } = seed;
    const payer = this.budgets.payerForRun(agent, { tenantId, payerIds, isUnattended });
    const clientMessageId = 'clientMessageId' in input ? input.clientMessageId : undefined;
    const { wanted, open, next, ...state } = await this.database.read({
      earlier: this.runs.readReceipt(entry.deduplicationKey),
      isSent: this.messages.readIsSent(conversationId, clientMessageId),
      wanted: firstRow(query`SELECT WHERE ${entry.isStillWanted ?? ALWAYS}`),
      open: this.turns.readOpenStates(query`SELECT ${conversationId}::uuid`),
      next: this.runs.readNext(conversationId),
      gathering: this.runs.readGathering(conversationId),
      hasRunsLeft: this.budgets.readHasRunsLeft(payer),
      hasPeopleWithRoom: this.budgets.readHasPeopleWithRoom(payer),
    });
    return { ...state, isStillWanted: !!wanted, isBusy: open.length > 0 || next !== undefined };
  }

  /**
   * It loses the race if the agent has stopped, the run to join has begun, or another entry has taken
   * the same key, the same client message id, or the place of the first or the gathering run.
   */
  async commit(
    entry: ThreadEntry,
    { runId, newRun }: Placement,
    receipt: Receipt,
  ): Promise<{ outcome: 'stored' } | LostRace> {
    const { seed, input, participantId, triggerId, hasOutsideText, markFilesSent } = entry;
    const conversationId = idOfSeed(seed);
    const record = [
      this.received(entry, receipt),
      ...keepReceipt(entry.deduplicationKey, conversationId, receipt),
    ];
    if (runId === null)
      return (await this.database.commit(NO_CONDITION, record)) ? { outcome: 'stored' } : LOST_RACE;

    const messageId = randomUUID();
    const ids = { id: messageId, conversationId, turnId: runId };
    const message = 'parts' in input ? storedForm(input, ids) : undefined;
    const inputs =
      'parts' in input ? { inputsOf: runId, firstInputId: messageId, resumes: null } : input;
    const guard = this.threads.receive(
      seed,
      {
        addsMessage: !!message,
        participantIds: participantId ? [participantId] : [],
        hasOutsideText,
        hasFiles: markFilesSent !== undefined,
      },
      allOf(
        this.agents.isWorking(seed.agent.id),
        entry.isStillWanted ?? ALWAYS,
        newRun ? ALWAYS : this.runs.isStillWaiting(runId),
      ),
    );
    const ifThreadIsNew = query`SELECT FROM ${GUARD} WHERE is_new`;
    const sequence = fromGuard<number>('sequence');
    const stored = await this.database.commit(guard, [
      this.audit.event('ConversationCreated', entry.origin, { conversationId }, ifThreadIsNew),
      ...(message ? [this.messages.insert({ ...message.row, sequence }, message.content)] : []),
      ...(markFilesSent ? [markFilesSent] : []),
      newRun
        ? RUNS.insert({
            id: runId,
            conversationId,
            tenantId: seed.tenantId,
            agentId: seed.agent.id,
            triggerId,
            ...newRun,
            ...contributionOf(entry),
            ...inputs,
            stage: 'waiting',
            stopCount: this.agents.stopCountOf(seed.agent.id),
            createdAt: NOW,
          })
            .expecting('runs_one_first', 'runs_one_gathering')
            .asWrite()
        : join(runId, entry),
      ...record,
    ]);
    if (stored === undefined) return LOST_RACE;

    if (message) {
      const { row, content } = message;
      const data = toPlainMessage({
        ...row,
        content,
        sequence: stored.sequence,
        createdAt: stored.committedAt,
      });
      this.events.publish('conversationEvent', {
        event: { conversationId, sequence: 0, type: 'message.added', data },
        turnId: null,
      });
    }
    this.events.publish('workChanged', { conversationId, reason: 'run', runId });
    return { outcome: 'stored' };
  }

  /** Audits an entry that is a duplicate or is rejected. */
  async turnAway(entry: ThreadEntry, receipt: Receipt): Promise<Receipt> {
    await this.database.commit(NO_CONDITION, [this.received(entry, receipt)]);
    return receipt;
  }

  /** Audits an input for which there is no thread. */
  async reject(input: RunInput, code: RefusalCode): Promise<Receipt> {
    await this.database.commit(NO_CONDITION, [rejectionOf(this.audit, input, code)]);
    return rejectedReceipt(input.triggerId, code);
  }

  private received({ origin, seed: { about } }: ThreadEntry, receipt: Receipt): Write {
    return this.audit.event('TriggerReceived', origin, {
      triggerId: receipt.triggerId ?? undefined,
      conversationId: receipt.conversationId ?? undefined,
      runId: receipt.runId ?? undefined,
      subjectType: about.type,
      subjectId: about.subject.id,
      status: receipt.outcome,
      code: receipt.reasonCode ?? undefined,
    });
  }
}

/** What one entry adds to its run. */
function contributionOf({
  initiatorIds,
  payerIds,
  isUnattended,
  depth,
  causeIds,
  input,
}: ThreadEntry) {
  const parts = 'parts' in input ? input.parts : [];
  const inputChars = parts.map((part) => ('text' in part ? part.text : '')).join('').length;
  return { initiatorIds, payerIds, isUnattended, depth, causeIds, inputChars };
}

/** The run keeps the longest chain of any of its inputs, so that joining never restarts a loop's count. */
function join(id: string, entry: ThreadEntry): Write {
  const added = contributionOf(entry);
  const { c } = RUNS;
  const inputChars = expression<number>`${c.inputChars} + ${added.inputChars}`;
  return RUNS.where({ id })
    .update({
      initiatorIds: withItems(c.initiatorIds, added.initiatorIds),
      payerIds: withItems(expression`coalesce(${c.payerIds}, ${c.initiatorIds})`, added.payerIds),
      isUnattended: condition`${c.isUnattended} AND ${added.isUnattended}`,
      depth: expression`greatest(${c.depth}, ${added.depth})`,
      causeIds: expression`CASE WHEN cardinality(${c.causeIds}) < ${added.causeIds.length}
        THEN ${added.causeIds}::uuid[] ELSE ${c.causeIds} END`,
      inputChars,
      isGathering: condition`${inputChars} < ${MAX_GATHERED_CHARS}`,
    })
    .asWrite();
}

function keepReceipt(
  deduplicationKey: string | undefined,
  conversationId: string,
  { triggerId, runId }: Receipt,
): Write[] {
  if (!deduplicationKey) return [];
  const receipt = { deduplicationKey, triggerId, runId, conversationId, receivedAt: NOW };
  return [RECEIPTS.insert(receipt).expecting('receipts_pkey').asWrite()];
}

function storedForm(
  { parts, sender, writtenFor, timeZone, ...author }: InputMessage,
  ids: Pick<MessageEntity, 'id' | 'conversationId' | 'turnId'>,
) {
  const content: MessageContent = { version: 1, parts, sender, writtenFor, timeZone };
  return { row: { ...ids, ...author, role: 'user' as const }, content };
}
