import { Get, Req, Res } from '@nestjs/common';
import { AssistantController } from '../core/http/assistant-controller.decorator.js';
import { CALLER, type HttpRequest, type HttpResponse, sendJson } from '../core/http/exchange.js';
import { PageDto } from '../core/http/page.dto.js';
import { parseQuery } from '../core/http/validation.js';
import { asId } from '../core/ids.js';
import { ConversationAccess } from '../threads/conversation-access.service.js';
import { ConsultationsRepository } from './consultations.repository.js';

@AssistantController()
export class ConsultationsController {
  constructor(
    private readonly access: ConversationAccess,
    private readonly records: ConsultationsRepository,
  ) {}

  @Get('threads/:id/consultations')
  async list(@Req() request: HttpRequest<'id'>, @Res() response: HttpResponse): Promise<void> {
    const page = parseQuery(request, PageDto);
    const thread = await this.access.requireThread(request[CALLER].actor, asId(request.params.id));
    sendJson(response, await this.records.pageOf(thread.id, page));
  }
}
