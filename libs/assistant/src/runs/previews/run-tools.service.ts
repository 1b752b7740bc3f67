import { Injectable } from '@nestjs/common';
import type { Agent } from '../../agents/index.js';
import { Mandates } from '../../conversations/index.js';
import { SYSTEM_TYPE } from '../../governance/index.js';
import { agentActor, type Caller, localize, tenantKey } from '../../platform/index.js';
import { type CatalogTool, type Mandate, ToolOffers } from '../../tools/index.js';
import type { RunTool } from '../../wire.js';

type Verdict = Pick<RunTool, 'offered' | 'reason'>;

/** It has no responsible person and no division. A mandate reads nothing else of a subject. */
const ANY_SUBJECT = { type: SYSTEM_TYPE, subject: { id: '', displayName: '' } };

/** Tells which tools a run would get. The run's own mandate decides that, and this adds the reasons. */
@Injectable()
export class RunTools {
  constructor(
    private readonly mandates: Mandates,
    private readonly offers: ToolOffers,
  ) {}

  async of(agent: Agent, { actor, locale }: Caller): Promise<RunTool[]> {
    const tenantId = tenantKey(actor);
    const work = { tenantId, about: ANY_SUBJECT, mayAsk: false, depth: 0 };
    const [started, triggered] = await Promise.all([
      this.mandates.forThread(agent, { ...work, isUnattended: false }),
      this.mandates.forThread(agent, { ...work, isUnattended: true }),
    ]);
    const ticked = this.offers.selectedBy({ ...agent, autonomy: 'execute', allowQuestions: false });
    const selected = this.offers.selectedBy(agent);
    const account = started.authorities.find(({ source }) => source === 'accountable')?.actor;
    const permitted = account && (await this.offers.permitted(selected, account));
    const { accountability, delegateFromInitiator, grants = [] } = agent.run ?? {};

    const verdictOn = (tool: CatalogTool): Verdict => {
      if (accountability?.kind === 'service-account' && !account) return never('account-not-found');
      if (started.offered.includes(tool))
        return { offered: 'always', reason: isLent(tool, started) ? 'service-account' : 'granted' };
      if (triggered.offered.includes(tool)) return sometimes('trigger-only');
      if (!selected.includes(tool)) return never('only-reads');
      if (tool.isCallableBy?.(agentActor(agent.id, tenantId)) === false)
        return never('needs-request');
      if (accountability?.kind === 'responsible-person') return sometimes('responsible-person');
      if (delegateFromInitiator) return sometimes('initiator');
      if (permitted) return never(permitted.includes(tool) ? 'filtered' : 'policy');
      return never(grants.some(({ toolId }) => toolId === tool.id) ? 'filtered' : 'no-rights');
    };
    return ticked.map((tool) => ({
      id: tool.id,
      displayName: tool.displayName && localize(tool.displayName, locale),
      ...verdictOn(tool),
    }));
  }
}

const never = (reason: RunTool['reason']): Verdict => ({ offered: 'never', reason });
const sometimes = (reason: RunTool['reason']): Verdict => ({ offered: 'sometimes', reason });

function isLent(tool: CatalogTool, { authorities }: Mandate): boolean {
  return authorities.some(({ source, tools }) => source === 'accountable' && tools.includes(tool));
}
