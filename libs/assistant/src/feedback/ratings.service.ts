import { Injectable } from '@nestjs/common';
import { ConversationAccess } from '../conversations/index.js';
import { type Actor, AssistantError, type Caller, isBlank } from '../platform/index.js';
import type { Rating, RatingRequest } from '../wire.js';
import { type Answer, RatingsRepository } from './store/ratings.repository.js';

/** Records what people thought of an answer. In a thread each reader has a rating of their own. */
@Injectable()
export class Ratings {
  constructor(
    private readonly repository: RatingsRepository,
    private readonly access: ConversationAccess,
  ) {}

  async give(
    caller: Caller,
    conversationId: string,
    messageId: string,
    { value, text }: RatingRequest,
  ): Promise<Rating> {
    const answer = await this.requireAnswer(caller.actor, conversationId, messageId);
    const rating = { value, text: text && !isBlank(text) ? text.trim() : null };
    if (await this.repository.put(caller, answer, rating)) return rating;
    throw new AssistantError('assistant-conversation-not-found');
  }

  async remove(caller: Caller, conversationId: string, messageId: string): Promise<void> {
    const answer = await this.requireAnswer(caller.actor, conversationId, messageId);
    await this.repository.remove(caller, answer);
  }

  private async requireAnswer(actor: Actor, id: string, messageId: string): Promise<Answer> {
    const { conversation, membership } = await this.access.require(actor, id, 'reader');
    const agentVersion = await this.repository.findVersionBehind(id, messageId);
    if (agentVersion === undefined) throw new AssistantError('assistant-message-not-found');
    const divisionId = membership?.subject.divisionId ?? actor.divisionId ?? null;
    return { conversation, messageId, agentVersion, divisionId };
  }
}
