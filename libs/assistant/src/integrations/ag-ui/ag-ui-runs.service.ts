import { Injectable } from '@nestjs/common';
import { Agents } from '../../agents/index.js';
import { ChatDecisions, ChatMessages, Chats, type NewMessage } from '../../chat/index.js';
import { MessagesRepository } from '../../conversations/index.js';
import { AssistantError, type Caller, Database, idFrom, tenantKey } from '../../platform/index.js';
import type { Conversation, Message, RefusalCode } from '../../wire.js';
import { callIdsAwaiting, hasTakenEffect, openInterruptOf, type Resolution } from './interrupts.js';
import { type Snapshot, toAgUiMessages } from './protocol.js';
import type { AgUiRunInput } from './run-input.js';
import type { RunOutput } from './run-output.js';

const MAX_SNAPSHOT_MESSAGES = 500;

interface Run {
  caller: Caller;
  agentId: string;
  conversationId: string;
  output: RunOutput;
}

/** A run resumes a turn, or else starts one, or else tells the client what the store has. */
@Injectable()
export class AgUiRuns {
  constructor(
    private readonly agents: Agents,
    private readonly chats: Chats,
    private readonly messages: ChatMessages,
    private readonly decisions: ChatDecisions,
    private readonly database: Database,
    private readonly stored: MessagesRepository,
  ) {}

  /** Resolves once a turn runs or the response is complete. A refusal comes before any event. */
  async run(
    caller: Caller,
    agentId: string,
    input: AgUiRunInput,
    output: RunOutput,
  ): Promise<void> {
    const { threadId, reply, message } = input;
    const agent = await this.agents.require(caller.actor, agentId);
    const run = { caller, agentId, conversationId: chatIdOf(caller, agent.id, threadId), output };

    if (reply?.kind === 'cancel' && message) this.messages.expectSendable(message);
    if (reply?.kind === 'cancel') await this.abandon(run, reply.interruptId);
    else if (reply && (await this.resume(run, reply))) return;
    if (message && (await this.start(run, message))) return;
    if (!message && !reply) return this.restore(run);
    output.sendSnapshot(await this.snapshotOf(run));
  }

  /** False if the message was sent before. */
  private async start(run: Run, message: NewMessage): Promise<boolean> {
    const { caller, agentId, conversationId, output } = run;
    const send = (): Promise<unknown> =>
      this.messages.send(caller, conversationId, message, output.listener);
    try {
      await send().catch(async (error: unknown) => {
        if (!isRefusal(error, 'assistant-conversation-not-found')) throw error;
        await this.chats.create(caller, { agentId }, conversationId);
        await send();
      });
      return true;
    } catch (error) {
      if (isRefusal(error, 'assistant-message-duplicate')) return false;
      throw error;
    }
  }

  /** False if the same reply was given before. */
  private async resume(run: Run, reply: Resolution): Promise<boolean> {
    const { caller, conversationId, output } = run;
    try {
      await (reply.kind === 'answer'
        ? this.decisions.answer(caller, { ...reply, conversationId }, output.listener)
        : this.decisions.decide(caller, { ...reply, conversationId }, output.listener));
      return true;
    } catch (error) {
      const isClosed = isRefusal(
        error,
        'assistant-approval-not-pending',
        'assistant-question-not-pending',
      );
      if (isClosed && hasTakenEffect(reply, await this.chats.get(caller, conversationId)))
        return false;
      throw error;
    }
  }

  /** An interrupt that is no longer open is passed over: cancelling is how a client gets rid of one. */
  private async abandon(run: Run, interruptId: string): Promise<void> {
    const { caller, conversationId, output } = run;
    const interrupt = openInterruptOf(await this.chats.get(caller, conversationId));
    if (interrupt?.id !== interruptId) return;
    await this.chats.cancel(caller, conversationId);
    const { messages } = await this.chats.get(caller, conversationId);
    const awaited = callIdsAwaiting(interrupt);
    for (const result of messages.flatMap((message) => toAgUiMessages(message)))
      if (result.role === 'tool' && awaited.includes(result.toolCallId)) output.openWith(result);
  }

  /** For a client that has no messages, as after a reload. A failure of the last turn is not reported again. */
  private async restore(run: Run): Promise<void> {
    const snapshot = await this.snapshotOf(run).catch((error: unknown): Snapshot => {
      if (!isRefusal(error, 'assistant-conversation-not-found')) throw error;
      return { messages: [], status: 'completed' };
    });
    // The code of a completed turn stays, or an answer that was cut off would now pass for whole.
    const errorCode = snapshot.status === 'completed' ? snapshot.errorCode : null;
    run.output.sendSnapshot({ ...snapshot, status: 'completed', errorCode });
  }

  private async snapshotOf({ caller, conversationId }: Run): Promise<Snapshot> {
    const chat = await this.chats.get(caller, conversationId);
    const { status = 'completed', errorCode } =
      chat.messages.findLast(({ role }) => role === 'assistant') ?? {};
    if (status === 'running') throw new AssistantError('assistant-conversation-busy');
    const interrupt = openInterruptOf(chat);
    const stored = await this.withClientIds(chat.id, await this.withOlderMessages(caller, chat));
    const messages = stored.flatMap((message) =>
      toAgUiMessages(message, callIdsAwaiting(interrupt)),
    );
    return { messages, status, errorCode, interrupt };
  }

  /** A client drops whatever a snapshot leaves out, so one page would cut a long chat short. */
  private async withOlderMessages(caller: Caller, chat: Conversation): Promise<Message[]> {
    const messages = [...chat.messages];
    for (let page = chat; page.hasOlderMessages && messages.length < MAX_SNAPSHOT_MESSAGES;) {
      page = await this.chats.get(caller, chat.id, messages[0]?.sequence);
      messages.unshift(...page.messages);
    }
    return messages;
  }

  /** A person's messages keep the client's ids, or the next run would take them for new ones. */
  private async withClientIds(chatId: string, messages: Message[]): Promise<Message[]> {
    const end = (messages.at(-1)?.sequence ?? 0) + 1;
    const { rows } = await this.database.read({
      rows: this.stored.window(chatId, messages.length, end).messages,
    });
    const clientIds = new Map(rows.map(({ id, clientMessageId }) => [id, clientMessageId]));
    return messages.map((message) => ({ ...message, id: clientIds.get(message.id) ?? message.id }));
  }
}

/** The actor is part of the hash, so a client's thread id cannot name anyone else's conversation. */
function chatIdOf({ actor }: Caller, agentId: string, threadId: string): string {
  // Escaped, since canonical JSON has no place for half a surrogate pair.
  const agUiThread = JSON.stringify(threadId);
  return idFrom({ tenantId: tenantKey(actor), actorId: actor.id, agentId, agUiThread });
}

function isRefusal(error: unknown, ...codes: RefusalCode[]): boolean {
  return error instanceof AssistantError && codes.includes(error.code);
}
