import type { TurnListener } from '../engine/index.js';
import {
  AssistantController,
  CurrentCaller,
  Endpoint,
  type HttpResponse,
  PathId,
  RawResponse,
  ValidBody,
} from '../http/index.js';
import type { Caller } from '../platform/index.js';
import { type Receipt, receiptSchema } from '../wire.js';
import { ChatDecisions } from './chat-decisions.service.js';
import { ChatMessages } from './chat-messages.service.js';
import { AnswerDto, RetryAnswerDto, SendMessageDto, StreamedDecisionDto } from './chat.dto.js';
import { EventStream, TURN_STREAM } from './event-stream.js';

/** The handlers return once the turn has started, so a host's time-out on handlers cannot cut it. */
@AssistantController('Chat', 'conversations/:id')
export class TurnsController {
  constructor(
    private readonly messages: ChatMessages,
    private readonly decisions: ChatDecisions,
  ) {}

  @Endpoint('POST messages', {
    id: 'sendMessage',
    summary: 'Send a message. In a busy thread it waits, and the answer is a receipt.',
    answers: { 200: TURN_STREAM, 202: receiptSchema },
    refusals: [409, 429],
  })
  send(
    @CurrentCaller() caller: Caller,
    @PathId('id') id: string,
    @ValidBody() { onDisconnect, ...message }: SendMessageDto,
    @RawResponse() response: HttpResponse,
  ): Promise<Receipt | undefined> {
    return this.messages.send(caller, id, message, streamTo(response, onDisconnect));
  }

  @Endpoint('POST retry', {
    id: 'retryAnswer',
    summary: 'Answer the last message again, in the place of its answer.',
    answers: { 200: TURN_STREAM },
    refusals: [409, 429],
  })
  retry(
    @CurrentCaller() caller: Caller,
    @PathId('id') id: string,
    @ValidBody() { onDisconnect, ...retry }: RetryAnswerDto,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    return this.messages.retry(caller, id, retry, streamTo(response, onDisconnect));
  }

  @Endpoint('POST approvals/:approvalId/decide', {
    id: 'decideInConversation',
    summary: 'Decide the proposal that a turn waits for.',
    answers: { 200: TURN_STREAM },
    refusals: [409],
  })
  async decide(
    @CurrentCaller() caller: Caller,
    @PathId('id') conversationId: string,
    @PathId('approvalId') approvalId: string,
    @ValidBody() { onDisconnect, ...decision }: StreamedDecisionDto,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const listener = streamTo(response, onDisconnect);
    await this.decisions.decide(caller, { ...decision, conversationId, approvalId }, listener);
  }

  @Endpoint('POST questions/:questionId/answer', {
    id: 'answerQuestion',
    summary: 'Answer the question that a turn waits for.',
    answers: { 200: TURN_STREAM },
    refusals: [409],
  })
  async answer(
    @CurrentCaller() caller: Caller,
    @PathId('id') conversationId: string,
    @PathId('questionId') questionId: string,
    @ValidBody() { onDisconnect, choice }: AnswerDto,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const listener = streamTo(response, onDisconnect);
    await this.decisions.answer(caller, { conversationId, questionId, choice }, listener);
  }
}

export function streamTo(
  response: HttpResponse,
  onDisconnect: 'cancel' | 'continue',
): TurnListener {
  const stream = new EventStream(response);
  return {
    emit: (event) => stream.send(event),
    signal: onDisconnect === 'cancel' ? stream.disconnected : undefined,
  };
}
