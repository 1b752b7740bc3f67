import { Injectable } from '@nestjs/common';
import { ChatDecisions, ChatMessages, Chats, PageAnswers } from '../../chat/index.js';
import { ActiveTurns } from '../../engine/index.js';
import { Uploads } from '../../files/index.js';
import { logFailure, Settings } from '../../platform/index.js';
import type { ActionRequest, TurnEvent } from '../../wire.js';
import { asUpload, type Attachment, expectWithinLimits } from './attachments.js';
import { isRefusal, type NamedChat } from './front-end-chats.service.js';
import type { Listener } from './listener.js';
import type { PageInput } from './page.js';
import { type ActionResult, hasTakenEffect, type Resolution } from './replies.js';

/** A person's message, as a front end hands it in. */
export interface FrontEndMessage {
  clientMessageId: string;
  text: string;
  attachments: Attachment[];
  replacesMessageId?: string;
}

interface Sending {
  page: PageInput;
  listener: Listener;
  /** Called if the chat is busy. It gives true if it has ended the turn that stood in the way. */
  makeWay?: () => Promise<boolean>;
}

/** Starts and resumes turns for front ends, which may well send the same request twice. */
@Injectable()
export class FrontEndTurns {
  constructor(
    private readonly chats: Chats,
    private readonly messages: ChatMessages,
    private readonly decisions: ChatDecisions,
    private readonly pageAnswers: PageAnswers,
    private readonly uploads: Uploads,
    private readonly active: ActiveTurns,
    private readonly settings: Settings,
  ) {}

  /** A front end stops a turn by hanging up, and so cannot learn when the chat is free again. */
  untilStopped(chat: NamedChat): Promise<void> {
    return this.active.untilStopped(chat.id);
  }

  expectSendable({ attachments, ...message }: FrontEndMessage): void {
    expectWithinLimits(attachments, this.settings.limits);
    this.messages.expectSendable({ ...message, fileIds: attachments.map(() => '') });
  }

  /** False if the message was sent before. */
  async send(chat: NamedChat, message: FrontEndMessage, sending: Sending): Promise<boolean> {
    this.expectSendable(message);
    const attempt = (): Promise<boolean> => this.sendWithFiles(chat, message, sending);
    return attempt().catch(async (error: unknown) => {
      if (!isRefusal(error, 'assistant-conversation-not-found')) throw error;
      await this.chats.create(chat.caller, { agentId: chat.agent.id }, chat.id);
      return attempt();
    });
  }

  async retry(chat: NamedChat, expectedMessageId: string, sending: Sending): Promise<void> {
    const request = { expectedMessageId, ...fromPage(chat, sending.page) };
    const listener = this.handingOver(chat, sending.listener);
    await this.whenFree(chat, sending, () =>
      this.messages.retry(chat.caller, chat.id, request, listener),
    );
  }

  /** False if the same reply was given before. */
  async resolve(chat: NamedChat, reply: Resolution, given: Listener): Promise<boolean> {
    const { caller, id: conversationId } = chat;
    const listener = this.handingOver(chat, given);
    try {
      if (reply.kind === 'result') await this.giveResult(chat, reply, listener);
      else if (reply.kind === 'answer')
        await this.decisions.answer(caller, { ...reply, conversationId }, listener);
      else await this.decisions.decide(caller, { ...reply, conversationId }, listener);
      return true;
    } catch (error) {
      const isClosed = isRefusal(
        error,
        'assistant-approval-not-pending',
        'assistant-question-not-pending',
        'assistant-action-not-pending',
      );
      if (isClosed && hasTakenEffect(reply, await this.chats.get(caller, conversationId)))
        return false;
      throw error;
    }
  }

  /** Ends the turn that waits. The `result` of its page action is kept, so that the model learns what the page did. */
  async endWait(chat: NamedChat, result?: ActionResult): Promise<void> {
    if (result === undefined) return this.chats.cancel(chat.caller, chat.id);
    return new Promise((ended, failed) => {
      const stopped = AbortSignal.abort();
      const emit = ({ type }: TurnEvent): void => {
        if (type === 'turn.completed' || type === 'error') ended();
      };
      this.resolve(chat, result, { emit, signal: stopped, disconnected: stopped }).then(
        (isResumed) => isResumed || ended(),
        failed,
      );
    });
  }

  /** A front end runs whatever call it is sent, so it is sent only one that has been claimed for it. */
  async claim(chat: NamedChat, { invocationId, pageId }: ActionRequest): Promise<boolean> {
    if (pageId !== chat.protocol) return false;
    try {
      await this.pageAnswers.claim(chat.caller, { conversationId: chat.id, invocationId });
      return true;
    } catch (error) {
      if (!isRefusal(error, 'assistant-action-not-pending'))
        logFailure('Handing an action to a front end', error);
      return false;
    }
  }

  /** Passes a request for an action on only once it is claimed. The events behind it keep their order. */
  handingOver(chat: NamedChat, listener: Listener): Listener {
    let line: Promise<void> | undefined;
    const isWanted = async (event: TurnEvent): Promise<boolean> =>
      event.type !== 'action.requested' ||
      (!listener.disconnected.aborted && this.claim(chat, event.data));
    const emit = (event: TurnEvent): void => {
      if (line === undefined && event.type !== 'action.requested') {
        listener.emit(event);
        return;
      }
      line = Promise.resolve(line)
        .then(async () => {
          if (await isWanted(event)) listener.emit(event);
        })
        .catch((error: unknown) => logFailure('Streaming to a front end', error));
    };
    return { ...listener, emit };
  }

  private async sendWithFiles(
    chat: NamedChat,
    { attachments, ...message }: FrontEndMessage,
    sending: Sending,
  ): Promise<boolean> {
    const { caller, id } = chat;
    const hasFiles = attachments.length > 0;
    if (hasFiles && (await this.messages.findSent(caller.actor, id, message.clientMessageId)))
      return false;
    const listener = this.handingOver(chat, sending.listener);
    const uploadedIds: string[] = [];
    const upload = async (name: string, bytes: Buffer): Promise<string> => {
      const incoming = asUpload(name, bytes, listener.disconnected);
      const file = await this.uploads.add(caller, id, async () => incoming);
      uploadedIds.push(file.id);
      return file.id;
    };
    try {
      const fileIds: string[] = [];
      for (const each of attachments)
        fileIds.push('fileId' in each ? each.fileId : await upload(each.name, each.bytes));
      const whole = { ...message, fileIds, ...fromPage(chat, sending.page) };
      await this.whenFree(chat, sending, () => this.messages.send(caller, id, whole, listener));
      return true;
    } catch (error) {
      // The client does not know their ids, and they would count against the limit of unsent files.
      await Promise.allSettled(
        uploadedIds.map((fileId) => this.uploads.removeUnsent(caller, id, fileId)),
      );
      if (isRefusal(error, 'assistant-message-duplicate')) return false;
      throw error;
    }
  }

  private async whenFree(
    chat: NamedChat,
    { makeWay }: Sending,
    start: () => Promise<unknown>,
  ): Promise<void> {
    await start().catch(async (error: unknown) => {
      if (!isRefusal(error, 'assistant-conversation-busy')) throw error;
      if (!(await makeWay?.())) await this.untilStopped(chat);
      return start();
    });
  }

  /** A front end cannot send another result in place of one that is too large, so the model is told of that instead. */
  private async giveResult(
    chat: NamedChat,
    reply: ActionResult,
    listener: Listener,
  ): Promise<void> {
    const give = (result: unknown): Promise<void> =>
      this.pageAnswers.answer(chat.caller, { ...reply, conversationId: chat.id, result }, listener);
    await give(reply.result).catch((error: unknown) => {
      if (!isRefusal(error, 'assistant-validation')) throw error;
      return give({ leftOut: error.message });
    });
  }
}

/** A front end sends all its tools to every agent. Those that this one does not allow are not even checked. */
function fromPage({ agent, protocol }: NamedChat, { clientContext, tools }: PageInput) {
  const actions = tools
    .filter(({ name }) => agent.pageActions?.some((allowed) => allowed === name))
    .map(({ name, description, parameters }) => ({
      name,
      description: description ?? '',
      inputSchema: parameters ?? undefined,
    }));
  return { clientContext, page: actions.length > 0 ? { id: protocol, actions } : undefined };
}
