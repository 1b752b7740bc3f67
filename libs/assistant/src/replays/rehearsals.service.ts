import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { ChatProfiles } from '../agents/chat-profiles.service.js';
import { InstructionComposer } from '../agents/instructions/instruction-composer.service.js';
import { INITIAL_PREFERENCES } from '../agents/preferences/preferences.repository.js';
import { ProposalDrafts } from '../approvals/proposal-drafts.service.js';
import { sha256 } from '../core/hash.js';
import { Budgets } from '../ledgers/budgets.repository.js';
import { INTERRUPTED } from '../tools/calls/tool-outcome.js';
import { ToolCatalog } from '../tools/catalog/tool-catalog.service.js';
import { ToolInvoker } from '../tools/tool-invoker.service.js';
import { awaitingResult, toolResult } from '../turns/prompt/tool-result.js';
import type { RecordedSituation } from '../turns/situation.entity.js';
import { TurnEngine } from '../turns/turn-engine.service.js';
import type { TurnTotals } from '../turns/turn.entity.js';
import { asideTurn, CANCELLED, type TurnDriver } from '../turns/turn.js';
import type { Attempt } from './judge.js';
import { Recording } from './recording.js';
import type { RecordedTurn } from './replay-work.repository.js';
import { ReplayEntity } from './replay.entity.js';

/** Runs a draft, by the one loop, in the situation that a turn recorded. Nothing is executed or stored. */
@Injectable()
export class Rehearsals {
  constructor(
    private readonly agents: Agents,
    private readonly profiles: ChatProfiles,
    private readonly composer: InstructionComposer,
    private readonly catalog: ToolCatalog,
    private readonly invoker: ToolInvoker,
    private readonly drafts: ProposalDrafts,
    private readonly budgets: Budgets,
    private readonly engine: TurnEngine,
  ) {}

  async rehearse(
    replay: ReplayEntity,
    { situation, calls, cases }: RecordedTurn,
    signal: AbortSignal,
  ): Promise<{ attempt: Attempt; totals?: TurnTotals }> {
    const recording = new Recording(calls);
    const driver = situation && this.driverOf(replay, situation);
    if (driver === undefined || cases.some(({ toolId }) => !this.catalog.get(toolId))) {
      recording.reasonCode = situation
        ? 'assistant-replay-agent-or-tool-gone'
        : 'assistant-replay-situation-not-recorded';
      return { attempt: recording };
    }
    const turn = asideTurn(replay.id, replay.id, {
      ...driver,
      signal,
      rehearse: async (request, { offered }) => {
        const checked = await this.invoker.rehearse(offered, request);
        if (!('tool' in checked)) return toolResult(request.callId, checked);
        const { tool, json, input } = checked;
        const asked = { toolId: tool.id, arguments: json };
        const call = {
          ...asked,
          conversationId: cases[0]?.conversationId ?? null,
          tenantId: '',
          actorId: '',
        };
        const openKey = await this.drafts.openKeyOf(call, { tool, input }, {});
        if (recording.hasWaitedAt(asked)) turn.callsMade = 0;
        const answer = recording.answer(tool, json, openKey);
        if (answer === 'awaiting') return awaitingResult(request.callId);
        if (answer === undefined) {
          recording.reasonCode = 'assistant-replay-read-not-recorded';
          turn.stop(CANCELLED);
        }
        return toolResult(request.callId, answer ?? INTERRUPTED);
      },
    });
    const { status, errorCode } = await this.engine.runAside(turn);
    recording.reasonCode ??= errorCode ?? (status === 'completed' ? null : INTERRUPTED.resultCode);
    return { attempt: recording, totals: turn.totals };
  }

  private driverOf(
    replay: ReplayEntity,
    { kind, locale, context, history, toolIds }: RecordedSituation,
  ): TurnDriver | undefined {
    const { agentId, tenantId, actorId, instructions, chatProfile } = replay;
    const current = this.agents.get(agentId);
    if (current === undefined || !this.profiles.has(chatProfile)) return undefined;
    const agent = { ...current, instructions, instructionsHash: sha256(instructions), chatProfile };
    const actor = { id: actorId, tenantId: tenantId || undefined, permissions: [], claims: {} };
    const offered = toolIds.flatMap((id) => this.catalog.get(id) ?? []);
    return {
      caller: { actor, locale, channel: 'replay' },
      agent,
      instructions: this.composer.compose(agent, INITIAL_PREFERENCES, locale, kind),
      history,
      thread: null,
      payer: this.budgets.payerFor(actor),
      brief: async () => ({
        mandate: { authorities: [], offered },
        blocks: [context],
        isRecorded: true,
      }),
      emit: () => undefined,
    };
  }
}
