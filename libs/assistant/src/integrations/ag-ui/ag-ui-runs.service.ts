import { Injectable } from '@nestjs/common';
import { AssistantError, type Caller } from '../../platform/index.js';
import type { ActionRequest, Message } from '../../wire.js';
import { FrontEndChats, type NamedChat } from '../front-ends/front-end-chats.service.js';
import { type FrontEndMessage, FrontEndTurns } from '../front-ends/front-end-turns.service.js';
import { callIdsAwaiting, openInterruptOf } from './interrupts.js';
import { type Snapshot, toAgUiMessages } from './protocol.js';
import { actionResultIn, type AgUiRunInput } from './run-input.js';
import type { RunOutput } from './run-output.js';

interface Run {
  chat: NamedChat;
  input: AgUiRunInput;
  output: RunOutput;
}

/** A run resumes a turn, or else starts one, or else tells the client what the store has. */
@Injectable()
export class AgUiRuns {
  constructor(
    private readonly chats: FrontEndChats,
    private readonly turns: FrontEndTurns,
  ) {}

  /** Resolves once a turn runs or the response is complete. A refusal comes before any event. */
  async run(
    caller: Caller,
    agentId: string,
    input: AgUiRunInput,
    output: RunOutput,
  ): Promise<void> {
    const { threadId, reply, message } = input;
    const chat = await this.chats.named('ag-ui', caller, agentId, threadId);
    const run = { chat, input, output };

    if (reply?.kind === 'cancel' && message) this.turns.expectSendable(message);
    if (reply?.kind === 'cancel') await this.abandon(run, reply.interruptId);
    else if (reply && (await this.turns.resolve(chat, reply, output.listener))) return;
    if (message && (await this.start(run, message))) return;
    if (await this.giveResult(run)) return;
    if (!message && !reply) return this.restore(run);
    const { snapshot, action } = await this.read(chat);
    if (action) throw new AssistantError('assistant-conversation-busy');
    output.sendSnapshot(snapshot);
  }

  /** False if the message was sent before. A turn that waits for the page does not hold a new one up. */
  private start({ chat, input, output }: Run, message: FrontEndMessage): Promise<boolean> {
    const makeWay = async (): Promise<boolean> => {
      const action = (await this.chats.find(chat))?.pendingAction;
      if (action) await this.turns.endWait(chat, actionResultIn(input, action.invocationId));
      return action !== undefined;
    };
    return this.turns.send(chat, message, { page: input, listener: output.listener, makeWay });
  }

  /** False unless the turn waits for a front-end tool, and the client has its result. */
  private async giveResult({ chat, input, output }: Run): Promise<boolean> {
    const action = input.results.size > 0 && (await this.chats.find(chat))?.pendingAction;
    const result = action && actionResultIn(input, action.invocationId);
    return result ? this.turns.resolve(chat, result, output.listener) : false;
  }

  /** An interrupt that is no longer open is passed over: cancelling is how a client gets rid of one. */
  private async abandon({ chat, output }: Run, interruptId: string): Promise<void> {
    const before = await this.chats.find(chat);
    if (before === undefined) throw new AssistantError('assistant-conversation-not-found');
    const interrupt = openInterruptOf(before);
    if (interrupt?.id !== interruptId) return;
    await this.turns.endWait(chat);
    const awaited = callIdsAwaiting(interrupt);
    for (const result of this.translate(chat, (await this.chats.find(chat))?.messages ?? []))
      if (result.role === 'tool' && awaited.includes(result.toolCallId)) output.openWith(result);
  }

  /** For a client that has no messages, as after a reload. A failure of the last turn is not reported again. */
  private async restore({ chat, output }: Run): Promise<void> {
    const { snapshot, action } = await this.read(chat);
    // The code of a completed turn stays, or an answer that was cut off would now pass for whole.
    const errorCode = snapshot.status === 'completed' ? snapshot.errorCode : null;
    if (action?.pageId === chat.protocol) {
      // The page that had the call is gone. A client would run it again if it had no result.
      const { invocationId, isClaimed } = action;
      const status = isClaimed ? 'unknown' : 'failed';
      output.openWithMessages(snapshot);
      if (await this.turns.resolve(chat, { kind: 'result', invocationId, status }, output.listener))
        return;
    }
    output.sendSnapshot({ ...snapshot, status: 'completed', errorCode });
  }

  private async read(chat: NamedChat): Promise<{ snapshot: Snapshot; action?: ActionRequest }> {
    let history = await this.chats.historyOf(chat);
    if (history?.status === 'running') {
      await this.turns.untilStopped(chat);
      history = await this.chats.historyOf(chat);
    }
    if (history === undefined) return { snapshot: { messages: [], status: 'completed' } };
    const { status = 'completed', errorCode } =
      history.messages.findLast(({ role }) => role === 'assistant') ?? {};
    if (status === 'running') throw new AssistantError('assistant-conversation-busy');
    const interrupt = openInterruptOf(history);
    const stored = history.messages.map((each) => ({
      ...each,
      id: each.clientMessageId ?? each.id,
    }));
    const messages = this.translate(chat, stored, callIdsAwaiting(interrupt));
    return { snapshot: { messages, status, errorCode, interrupt }, action: history.pendingAction };
  }

  private translate(
    chat: NamedChat,
    messages: Message[],
    awaited?: string[],
  ): Snapshot['messages'] {
    return messages.flatMap((message) =>
      toAgUiMessages(message, (file) => this.chats.linkTo(chat, file), awaited),
    );
  }
}
