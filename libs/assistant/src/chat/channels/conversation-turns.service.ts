import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { collectTurn, outcomeOf, type TurnOutcome } from '../../../../client/src/turn-outcome.js';
import { DecisionDto } from '../../approvals/index.js';
import type { TurnListener } from '../../engine/index.js';
import { validated } from '../../http/index.js';
import { asId, type Caller, idFrom, tenantKey } from '../../platform/index.js';
import type { ClientContext, DecisionRequest, Receipt, TurnEvent } from '../../wire.js';
import { ChatDecisions } from '../chat-decisions.service.js';
import { ChatMessages } from '../chat-messages.service.js';
import { AnswerDto, CreateConversationDto, SendMessageDto } from '../chat.dto.js';
import { Chats } from '../chats.service.js';
import { type ChannelCaller, ChannelCallers } from './channel-callers.service.js';

/** A turn that runs whether or not anyone reads its events. They can be read once. */
export interface ChannelTurn extends AsyncIterable<TurnEvent> {
  conversationId: string;
  /** Of a message that waits in a busy thread. There are then no events. */
  receipt?: Receipt;
  collect(): Promise<TurnOutcome>;
}

interface TurnRequest extends ChannelCaller {
  /** Cancels the turn. */
  signal?: AbortSignal;
}

/** With `agentId` instead of `conversationId`, it begins a new chat. */
type MessageRequest = TurnRequest & {
  text: string;
  /** Pass the channel's own id for the message, and a redelivery is refused as a duplicate. */
  clientMessageId?: string;
  clientContext?: ClientContext;
} & ({ conversationId: string; agentId?: never } | { agentId: string; conversationId?: never });

/**
 * Turns for a channel of the application's own, by the same rules as the routes. A refusal is an
 * `AssistantError`.
 *
 * @example
 * const turn = await this.turns.send({ actor, channel: 'slack', conversationId, text });
 * const { text: answer, approval } = await turn.collect();
 */
@Injectable()
export class ConversationTurns {
  /** @internal */
  constructor(
    private readonly callers: ChannelCallers,
    private readonly chats: Chats,
    private readonly messages: ChatMessages,
    private readonly decisions: ChatDecisions,
  ) {}

  async send(request: MessageRequest): Promise<ChannelTurn> {
    const caller = await this.callers.require(request);
    const { clientMessageId = randomUUID() } = request;
    const message = validated(SendMessageDto, { ...request, clientMessageId });
    this.messages.expectSendable(message);
    const conversationId =
      request.conversationId ?? (await this.chatBegunBy(caller, request, message.clientMessageId));
    return follow(conversationId, request, (listener) =>
      this.messages.send(caller, asId(conversationId), message, listener),
    );
  }

  async decide(
    request: TurnRequest &
      Omit<DecisionRequest, 'onDisconnect'> & { conversationId: string; approvalId: string },
  ): Promise<ChannelTurn> {
    const caller = await this.callers.require(request);
    const conversationId = asId(request.conversationId);
    const approvalId = asId(request.approvalId);
    const decision = Object.assign(validated(DecisionDto, request), { conversationId, approvalId });
    return follow(conversationId, request, async (listener) => {
      await this.decisions.decide(caller, decision, listener);
    });
  }

  async answer(
    request: TurnRequest & { conversationId: string; questionId: string; choice: string },
  ): Promise<ChannelTurn> {
    const caller = await this.callers.require(request);
    const { choice } = validated(AnswerDto, request);
    const conversationId = asId(request.conversationId);
    const answer = { conversationId, questionId: asId(request.questionId), choice };
    return follow(conversationId, request, (listener) =>
      this.decisions.answer(caller, answer, listener),
    );
  }

  /** A redelivery finds the chat of the first delivery, and is refused there as a duplicate. */
  private async chatBegunBy(
    caller: Caller,
    request: MessageRequest,
    clientMessageId: string,
  ): Promise<string> {
    const { agentId } = validated(CreateConversationDto, request);
    const { actor, channel } = caller;
    const id = idFrom([tenantKey(actor), actor.id, channel, agentId, clientMessageId]);
    return (await this.chats.create(caller, { agentId }, id)).id;
  }
}

async function follow(
  conversationId: string,
  { signal }: TurnRequest,
  start: (listener: TurnListener) => Promise<Receipt | undefined> | Promise<void>,
): Promise<ChannelTurn> {
  const events = new Readable({ objectMode: true, read: () => undefined });
  const emit = (event: TurnEvent): void => {
    events.push(event);
    if (event.type === 'turn.completed' || event.type === 'error') events.push(null);
  };
  const receipt = (await start({ emit, signal })) ?? undefined;
  if (receipt) events.push(null);
  return {
    conversationId,
    receipt,
    [Symbol.asyncIterator]: () => events[Symbol.asyncIterator](),
    collect: async () => (receipt ? outcomeOf(receipt) : collectTurn(events)),
  };
}
