import { IsIn, IsOptional, IsString } from 'class-validator';
import {
  type Accepts,
  AssistantController,
  CurrentCaller,
  Endpoint,
  MaxChars,
  PathId,
  ValidBody,
} from '../http/index.js';
import type { Caller } from '../platform/index.js';
import { type Rating, type RatingRequest, ratingSchema } from '../wire.js';
import { Ratings } from './ratings.service.js';

class RatingDto implements Accepts<RatingDto, RatingRequest> {
  @IsIn(ratingSchema.shape.value.options) value!: Rating['value'];
  @IsOptional() @IsString() @MaxChars(1000) text?: string;
}

@AssistantController('Chat', 'conversations')
export class RatingsController {
  constructor(private readonly ratings: Ratings) {}

  @Endpoint('PUT :id/messages/:messageId/rating', {
    id: 'rateAnswer',
    summary: "Rate an answer, in place of the caller's earlier rating.",
    answers: { 200: ratingSchema },
  })
  give(
    @CurrentCaller() caller: Caller,
    @PathId('id') id: string,
    @PathId('messageId') messageId: string,
    @ValidBody() body: RatingDto,
  ): Promise<Rating> {
    return this.ratings.give(caller, id, messageId, body);
  }

  @Endpoint('DELETE :id/messages/:messageId/rating', {
    id: 'removeRating',
    summary: "Take back the caller's rating of an answer.",
    answers: { 204: null },
  })
  async remove(
    @CurrentCaller() caller: Caller,
    @PathId('id') id: string,
    @PathId('messageId') messageId: string,
  ): Promise<void> {
    await this.ratings.remove(caller, id, messageId);
  }
}
