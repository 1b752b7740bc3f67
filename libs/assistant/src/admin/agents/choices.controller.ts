import { Get, Res } from '@nestjs/common';
import { type HttpResponse, sendJson } from '../../core/http/exchange.js';
import { AdminController } from '../admin-controller.decorator.js';
import { AgentChoices } from './agent-choices.service.js';

@AdminController('choices')
export class AdminChoicesController {
  constructor(private readonly choices: AgentChoices) {}

  @Get()
  list(@Res() response: HttpResponse): void {
    sendJson(response, this.choices.offered);
  }
}
