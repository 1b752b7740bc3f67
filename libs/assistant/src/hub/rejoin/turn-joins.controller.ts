import { Get, Req, Res } from '@nestjs/common';
import { EventStream } from '../../chat/event-stream.js';
import { AssistantController } from '../../core/http/assistant-controller.decorator.js';
import {
  CALLER,
  type HttpRequest,
  type HttpResponse,
  sendStatus,
} from '../../core/http/exchange.js';
import { asId } from '../../core/ids.js';
import { TurnJoins } from './turn-joins.service.js';

@AssistantController('conversations/:id')
export class TurnJoinsController {
  constructor(private readonly joins: TurnJoins) {}

  @Get('events')
  async join(@Req() request: HttpRequest<'id'>, @Res() response: HttpResponse): Promise<void> {
    const stream = new EventStream(response);
    const hasJoined = await this.joins.join(request[CALLER].actor, asId(request.params.id), {
      emit: (event) => {
        stream.send(event);
      },
      signal: stream.disconnected,
    });
    if (hasJoined) return;
    response.setHeader('Cache-Control', 'no-store');
    sendStatus(response, 204);
  }
}
