import { Injectable } from '@nestjs/common';
import type { Actor } from '../../core/actor.js';
import { HostCode, scopeOf } from '../../core/host/host-code.service.js';
import { type HostClass, HostProviders } from '../../core/host/host-providers.service.js';
import { Lifecycle } from '../../core/lifecycle.service.js';
import type { DraftProposal } from '../proposal.entity.js';
import { toGuardedProposal } from './host-view.js';
import {
  type ProposalGuardContext,
  PROPOSAL_GUARD,
  type ProposalGuard,
} from './proposal.decorators.js';

@Injectable()
export class ProposalGuards {
  private guards: HostClass<ProposalGuard>[] = [];

  constructor(
    providers: HostProviders,
    private readonly hostCode: HostCode,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () => {
      this.guards = providers.classes(PROPOSAL_GUARD);
    });
  }

  get exist(): boolean {
    return this.guards.length > 0;
  }

  /** One that throws or hangs vetoes. It rejects when a guard could not reach its database. */
  async allow(
    proposal: DraftProposal,
    stage: ProposalGuardContext['stage'],
    actor: Actor,
  ): Promise<boolean> {
    for (const { instance, where } of this.guards) {
      const call = { source: `${where}.allows`, scope: scopeOf(actor) };
      const answer = await this.hostCode.judge(call, (signal) =>
        instance.allows(toGuardedProposal(proposal), { stage, actor, signal }),
      );
      if (answer !== true) return false;
    }
    return true;
  }
}
