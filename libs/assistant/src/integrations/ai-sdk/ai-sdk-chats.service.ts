import { Injectable } from '@nestjs/common';
import { AssistantError, invalidField } from '../../platform/index.js';
import type { Message } from '../../wire.js';
import { FrontEndChats, type NamedChat } from '../front-ends/front-end-chats.service.js';
import { type FrontEndMessage, FrontEndTurns } from '../front-ends/front-end-turns.service.js';
import { TurnJoins } from '../hub/rejoin/turn-joins.service.js';
import { type ChatInput, type ClientAnswer, decisionIn, outputIn } from './chat-input.js';
import type { ChatOutput } from './chat-output.js';
import { asEditOf, isSameEdit, Transcript } from './transcript.js';
import { toAnswerParts, type UiMessage } from './ui-messages.js';

interface Exchange {
  chat: NamedChat;
  input: ChatInput;
  output: ChatOutput;
}

export interface UiHistory {
  conversationId: string | null;
  messages: UiMessage[];
  hasOlderMessages: boolean;
  runningMessageId: string | null;
}

/** Works out from the store what a request of `useChat` asks for, since each holds the client's whole chat. */
@Injectable()
export class AiSdkChats {
  constructor(
    private readonly chats: FrontEndChats,
    private readonly turns: FrontEndTurns,
    private readonly joins: TurnJoins,
  ) {}

  /** Resolves once a turn runs or the response is complete. A refusal comes before any chunk. */
  async answer(exchange: Exchange): Promise<void> {
    const { chat, input, output } = exchange;
    const { continued, message, editedId, isRegenerating, keptIds } = input;
    if (continued) return this.goOn(exchange, continued);
    if (!message) throw invalidField('messages', 'required', 'There is no user message.');
    // An ordinary message needs nothing of the history.
    const isPlain = !isRegenerating && editedId === undefined && keptIds === undefined;
    const isStarted = isPlain
      ? await this.send(exchange, message)
      : await this.replace(exchange, message, await this.transcriptOf(chat));
    if (isStarted) return;

    const transcript = await this.transcriptOf(chat);
    const sent = transcript.userMessage(message.clientMessageId);
    const answer = sent && saysTheSame(sent, message) && transcript.answerTo(sent);
    if (!answer) throw new AssistantError('assistant-message-duplicate');
    await this.sendAnswer(chat, output, transcript, answer);
  }

  async history(chat: NamedChat): Promise<UiHistory> {
    const transcript = await this.transcriptOf(chat);
    return {
      conversationId: transcript.history?.id ?? null,
      messages: transcript.toUiMessages((file) => this.chats.linkTo(chat, file)),
      hasOlderMessages: transcript.history?.hasOlderMessages ?? false,
      runningMessageId: transcript.answerUnderWay?.id ?? null,
    };
  }

  /** Sends the answer that is under way from its start, or else the one that was when the history was read. */
  async resume(chat: NamedChat, output: ChatOutput, messageId = ''): Promise<void> {
    const transcript = new Transcript(await this.chats.find(chat));
    const answer = transcript.answerUnderWay ?? transcript.answer(messageId);
    if (answer) await this.sendAnswer(chat, output, transcript, answer);
    else output.sendNothing();
  }

  /** A retry or an edit. False if the request was made before. */
  private async replace(
    exchange: Exchange,
    message: FrontEndMessage,
    transcript: Transcript,
  ): Promise<boolean> {
    const { editedId, isRegenerating, keptIds } = exchange.input;
    const stored = transcript.userMessage(editedId ?? message.clientMessageId);
    if (stored === undefined) {
      // A message that was refused can be regenerated or edited too, and is new to the store.
      const replaced = keptIds && transcript.firstBehind(keptIds);
      const kept = replaced && transcript.keptFrom(replaced);
      return this.send(exchange, { ...message, replacesMessageId: replaced?.id }, kept);
    }
    const answer = transcript.answerTo(stored);
    const isLast = answer !== undefined && answer === transcript.lastAnswer;
    const kept = transcript.keptFrom(stored);
    if (!isRegenerating) {
      if (editedId === undefined || (isLast && isSameEdit(stored, message))) return false;
      return this.send(exchange, asEditOf(stored, message), kept);
    }
    // The person has changed the message with `setMessages`, or their edit was refused and they try again.
    if (!saysTheSame(stored, message)) return this.send(exchange, asEditOf(stored, message), kept);
    // A retry takes only the last answer, and none that waits. An edit to the same words does the rest.
    if (!isLast || answer.status?.startsWith('waiting'))
      return this.send(exchange, asEditOf(stored, { ...message, ...contentOf(stored) }), kept);
    const listener = exchange.output.listenerFrom({ answer: { kept } });
    await this.turns.retry(exchange.chat, answer.id, { page: exchange.input, listener });
    return true;
  }

  /** `useChat` cannot withdraw a proposal or a question. So a person does that by writing past one that they see. */
  private send(
    { chat, input, output }: Exchange,
    message: FrontEndMessage,
    kept: Message[] = [],
  ): Promise<boolean> {
    const { lastAnswer } = input;
    const makeWay = async (): Promise<boolean> => {
      const stored = await this.chats.find(chat);
      const seen = stored?.messages.find(({ id }) => id === lastAnswer?.id);
      if (!stored || !lastAnswer || !seen?.status?.startsWith('waiting')) return false;
      const result = stored.pendingAction && outputIn(lastAnswer, stored);
      await this.turns.endWait(chat, result?.kind === 'result' ? result : undefined);
      return true;
    };
    const listener = output.listenerFrom({ answer: { kept } });
    return this.turns.send(chat, message, { page: input, listener, makeWay });
  }

  /** Takes the client's reply to what the turn waits for. Without a new one, it sends what the client lacks. */
  private async goOn({ chat, output }: Exchange, continued: ClientAnswer): Promise<void> {
    const stored = await this.chats.find(chat);
    if (!stored) throw new AssistantError('assistant-conversation-not-found');
    let transcript = new Transcript(stored);
    const reply = outputIn(continued, stored) ?? decisionIn(continued);
    if (reply && transcript.lastAnswer) {
      const answer = transcript.asAnswer(transcript.lastAnswer);
      const start = {
        answer: { ...answer, status: 'running' as const },
        shown: toAnswerParts(answer),
      };
      if (await this.turns.resolve(chat, reply, output.listenerFrom(start))) return;
      transcript = new Transcript(await this.chats.find(chat));
    }
    const answer = transcript.answer(continued.id);
    if (!answer) throw new AssistantError('assistant-message-not-found');
    await this.sendAnswer(chat, output, transcript, answer, continued.parts);
  }

  /** Sends an answer that another request has started, and follows it if it runs. */
  private async sendAnswer(
    chat: NamedChat,
    output: ChatOutput,
    transcript: Transcript,
    answer: Message,
    shown?: unknown[],
  ): Promise<void> {
    const kept = transcript.keptBefore(answer);
    if (answer.status === 'running') {
      const listener = output.listenerFrom({ answer: { kept }, shown });
      const { emit, disconnected: signal } = this.turns.handingOver(chat, listener);
      if (await this.joins.join(chat.caller.actor, chat.id, { emit, signal })) return;
      transcript = new Transcript(await this.chats.find(chat));
    }
    const latest = transcript.answer(answer.id) ?? answer;
    const pending = latest === transcript.lastAnswer && transcript.history?.pendingAction;
    const action = pending && (await this.turns.claim(chat, pending)) ? pending : undefined;
    output.sendStored(latest, { answer: { kept, action }, shown });
  }

  private async transcriptOf(chat: NamedChat): Promise<Transcript> {
    return new Transcript(await this.chats.historyOf(chat));
  }
}

/** A client has the data of a file and the store has its id, so files are only counted. */
function saysTheSame(stored: Message, { text, attachments }: FrontEndMessage): boolean {
  const content = contentOf(stored);
  return content.text.trim() === text.trim() && content.attachments.length === attachments.length;
}

function contentOf({ parts }: Message): Pick<FrontEndMessage, 'text' | 'attachments'> {
  return {
    text: parts.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    attachments: parts.flatMap((part) => (part.type === 'file' ? { fileId: part.id } : [])),
  };
}
