import { Get, Post, Req, Res } from '@nestjs/common';
import { z } from 'zod';
import { AdminController } from '../admin/admin-controller.decorator.js';
import { AgentRecords } from '../admin/agents/agent-records.service.js';
import { filledText, nameField, parseFields } from '../admin/fields.js';
import { boundedPeriodOf } from '../admin/reports/period.js';
import { MAX_INSTRUCTION_CHARS } from '../agents/agent-definition.schema.js';
import { ChatProfiles } from '../agents/chat-profiles.service.js';
import { invalidField } from '../core/assistant-error.js';
import { Clock } from '../core/clock.service.js';
import { CALLER, type HttpRequest, type HttpResponse, sendJson } from '../core/http/exchange.js';
import { bodyOf } from '../core/http/json-body.js';
import { asId } from '../core/ids.js';
import { ReplayWorker } from './replay-worker.service.js';
import { ReplaysRepository } from './replays.repository.js';

const MAX_CASES = 500;
const NOT_A_LIMIT = `must be a whole number from 1 to ${MAX_CASES}`;

export const replayRequestSchema = z.object({
  instructions: filledText(MAX_INSTRUCTION_CHARS).optional(),
  chatProfile: nameField.optional(),
  limit: z.int(NOT_A_LIMIT).min(1, NOT_A_LIMIT).max(MAX_CASES, NOT_A_LIMIT).default(50),
});

type AgentRequest = HttpRequest<'id' | 'replayId'>;

/** It changes no configuration, so a tenant's administrator may use it, on that tenant's proposals. */
@AdminController('agents/:id/replays')
export class ReplaysController {
  constructor(
    private readonly replays: ReplaysRepository,
    private readonly worker: ReplayWorker,
    private readonly records: AgentRecords,
    private readonly profiles: ChatProfiles,
    private readonly clock: Clock,
  ) {}

  @Post()
  async start(@Req() request: AgentRequest, @Res() response: HttpResponse): Promise<void> {
    const caller = request[CALLER];
    const body = bodyOf(request);
    const agent = this.records.requireView(await this.records.require(request.params.id));
    const {
      instructions = agent.instructions,
      chatProfile = agent.chatProfile,
      limit,
    } = parseFields(replayRequestSchema, body);
    if (!this.profiles.has(chatProfile))
      throw invalidField('chatProfile', 'not-found', 'The chatProfile is not in chatProfiles.');
    const selection = {
      reader: caller.actor,
      agentId: agent.id,
      period: boundedPeriodOf(body, this.clock.now()),
    };
    const id = await this.replays.create(caller, { selection, instructions, chatProfile, limit });
    this.worker.wake(id);
    sendJson(response, { id }, 202);
  }

  @Get()
  async list(@Req() request: AgentRequest, @Res() response: HttpResponse): Promise<void> {
    const { id } = await this.records.require(request.params.id, { evenDeleted: true });
    sendJson(response, await this.replays.list(request[CALLER].actor, id));
  }

  @Get(':replayId')
  async read(@Req() request: AgentRequest, @Res() response: HttpResponse): Promise<void> {
    const { id } = await this.records.require(request.params.id, { evenDeleted: true });
    sendJson(response, await this.replays.read(request[CALLER], id, asId(request.params.replayId)));
  }
}
