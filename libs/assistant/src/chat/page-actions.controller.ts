import { Allow, IsIn } from 'class-validator';
import {
  type Accepts,
  AssistantController,
  CurrentCaller,
  Describe,
  Endpoint,
  type HttpResponse,
  PathId,
  RawResponse,
  ValidBody,
} from '../http/index.js';
import type { Caller } from '../platform/index.js';
import type { ActionResultRequest } from '../wire.js';
import { StreamedDto } from './chat.dto.js';
import { TURN_STREAM } from './event-stream.js';
import { PageAnswers } from './page-answers.service.js';
import { streamTo } from './turns.controller.js';

class ActionResultDto extends StreamedDto implements Accepts<ActionResultDto, ActionResultRequest> {
  @Describe('`unknown` if the page began the action, and was reloaded before it had ended.')
  @IsIn(['succeeded', 'failed', 'unknown'])
  status!: ActionResultRequest['status'];

  @Describe('Any JSON of at most 32 KB. The model gets it as text from outside.')
  @Allow()
  result?: unknown;
}

@AssistantController('Chat', 'conversations/:id/actions/:invocationId')
export class PageActionsController {
  constructor(private readonly answers: PageAnswers) {}

  @Endpoint('POST claim', {
    id: 'claimAction',
    summary: 'Take up the action that a turn waits for. This succeeds once.',
    answers: { 204: null },
    refusals: [409],
  })
  async claim(
    @CurrentCaller() caller: Caller,
    @PathId('id') conversationId: string,
    @PathId('invocationId') invocationId: string,
  ): Promise<void> {
    await this.answers.claim(caller, { conversationId, invocationId });
  }

  @Endpoint('POST result', {
    id: 'answerAction',
    summary: "Say how the page's action went, and resume its turn.",
    answers: { 200: TURN_STREAM },
    refusals: [409],
  })
  async answer(
    @CurrentCaller() caller: Caller,
    @PathId('id') conversationId: string,
    @PathId('invocationId') invocationId: string,
    @ValidBody() { onDisconnect, ...result }: ActionResultDto,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const listener = streamTo(response, onDisconnect);
    await this.answers.answer(caller, { ...result, conversationId, invocationId }, listener);
  }
}
