import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { SYSTEM_CHANNEL } from '../audit/audit.service.js';
import { Actors } from '../core/host/actors.service.js';
import { Policies } from '../core/host/policies.service.js';
import { logFailure } from '../core/log-failure.js';
import { Maintenance } from '../core/queue/maintenance.service.js';
import { CallLedger } from '../tools/calls/call-ledger.service.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import { ACTOR_UNAVAILABLE, FAILED, NOT_AUTHORIZED } from '../tools/calls/tool-outcome.js';
import { ToolCatalog } from '../tools/catalog/tool-catalog.service.js';
import { ToolOffers } from '../tools/catalog/tool-offers.service.js';
import { ToolInvoker } from '../tools/tool-invoker.service.js';

const BATCH_SIZE = 5;

/** A call that takes its process down with it must not do so for ever. */
const MAX_ATTEMPTS = 10;

/** Keeps each execution promise for mutations whose holder died or froze. */
@Injectable()
export class CallRecovery {
  constructor(
    private readonly ledger: CallLedger,
    private readonly invoker: ToolInvoker,
    private readonly catalog: ToolCatalog,
    private readonly offers: ToolOffers,
    private readonly agents: Agents,
    private readonly actors: Actors,
    private readonly policies: Policies,
    maintenance: Maintenance,
  ) {
    maintenance.register('Recovering tool calls', () => this.recoverAll());
  }

  private async recoverAll(): Promise<void> {
    // Each call is tried once per sweep, however short its lease.
    const tried: string[] = [];
    for (;;) {
      const abandoned = await this.ledger.findAbandoned(BATCH_SIZE, tried);
      if (abandoned.length === 0) return;
      tried.push(...abandoned.map(({ id }) => id));
      const ours = abandoned.filter((call) => call.isLongAbandoned || !this.isOfNewerCode(call));
      await Promise.all(ours.map((call) => this.takeOver(call)));
    }
  }

  /** In a rolling deploy another node may still run what this one could only call stale. */
  private isOfNewerCode({ toolId, toolVersion }: ToolCall): boolean {
    return (this.catalog.get(toolId)?.version ?? 0) < toolVersion;
  }

  /** If this fails too, the new lease runs out and a later sweep tries again. */
  private async takeOver(abandoned: ToolCall): Promise<void> {
    try {
      const call = await this.ledger.takeOver(abandoned);
      if (call)
        await this.ledger.holdingLease(call, () =>
          this.finish({ ...call, channel: SYSTEM_CHANNEL }),
        );
    } catch (error) {
      logFailure('Recovering a tool call', error);
    }
  }

  private async finish(call: ToolCall): Promise<unknown> {
    const maxAttempts = call.execution === 'at-most-once' ? 1 : MAX_ATTEMPTS;
    if (call.attempts >= maxAttempts) return this.invoker.abandon(call, FAILED);
    const actor = await this.actors.find({
      id: call.actorId,
      tenantId: call.tenantId || undefined,
      divisionId: call.divisionId ?? undefined,
    });
    if (actor === undefined) return this.ledger.end(call, ACTOR_UNAVAILABLE);
    const agent =
      (await this.policies.hasAccess(actor)) && (await this.agents.check(actor, call.agentId));
    if (!agent) return this.invoker.abandon(call, NOT_AUTHORIZED);
    return this.invoker.finish(call, actor, await this.offers.offeredTo(agent, actor));
  }
}
