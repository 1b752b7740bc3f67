import { Get, Req, Res } from '@nestjs/common';
import { Policies } from '../core/host/policies.service.js';
import { AssistantController } from '../core/http/assistant-controller.decorator.js';
import { AnswersWhenOff } from '../core/http/assistant.guard.js';
import { CALLER, type HttpRequest, type HttpResponse, sendJson } from '../core/http/exchange.js';
import { Settings } from '../core/options/settings.service.js';
import type { AssistantStatus } from '../core/wire.js';
import { Agents } from '../agents/agents.service.js';
import { PushSubscriptions } from '../notifications/push-subscriptions.service.js';

@AssistantController()
export class StatusController {
  constructor(
    private readonly agents: Agents,
    private readonly policies: Policies,
    private readonly push: PushSubscriptions,
    private readonly settings: Settings,
  ) {}

  @Get('status')
  @AnswersWhenOff()
  async status(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const { actor } = request[CALLER];
    const { enabled, hubPath, limits } = this.settings;
    const { maxMessageChars, maxToolCallsPerTurn } = limits;
    const status: AssistantStatus = enabled
      ? {
          enabled,
          actor: { id: actor.id, tenantId: actor.tenantId ?? null },
          agents: await this.agents.summariesFor(actor),
          limits: { maxMessageChars, maxToolCallsPerTurn },
          canAdminister: await this.policies.canAdminister(actor),
          hubPath,
          pushPublicKey: this.push.publicKey,
        }
      : { enabled, agents: [] };
    sendJson(response, status);
  }

  @Get('agents')
  async list(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    sendJson(response, await this.agents.summariesFor(request[CALLER].actor));
  }
}
