import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { AgentSettings } from '../../agents/agent.js';
import { isGranted, lowerAutonomy } from '../../agents/ceiling.js';
import { ChatProfiles } from '../../agents/chat-profiles.service.js';
import { Policies } from '../../core/host/policies.service.js';
import { Lifecycle } from '../../core/lifecycle.service.js';
import { OptionReader } from '../../core/options/option-reader.service.js';
import { type Fault, refusalOf } from '../fields.js';

const agentPoliciesSchema = z
  .array(z.strictObject({ name: z.string(), description: z.string() }))
  .optional();

/** What the code lets an administrator choose. */
@Injectable()
export class AgentChoices {
  private readonly offeredPolicies: string[];

  constructor(
    options: OptionReader,
    private readonly profiles: ChatProfiles,
    private readonly policies: Policies,
    lifecycle: Lifecycle,
  ) {
    const offered = options.read('agentPolicies', agentPoliciesSchema) ?? [];
    this.offeredPolicies = offered.map(({ name }) => name);
    lifecycle.on('load', () => {
      for (const name of this.offeredPolicies) policies.expect(name, 'agentPolicies');
    });
  }

  /** A profile or policy that `current` already has may stay, even if it is no longer offered. */
  expectAllowed(wanted: AgentSettings, current?: AgentSettings, code?: AgentSettings): void {
    const faults = [
      ...(wanted.chatProfile === current?.chatProfile ? [] : this.profileFaults(wanted)),
      ...(wanted.requiredPolicy === current?.requiredPolicy ? [] : this.policyFaults(wanted, code)),
      ...(code ? ceilingFaults(wanted, code) : []),
    ];
    if (faults.length > 0) throw refusalOf(faults);
  }

  problemOf({ chatProfile, requiredPolicy }: AgentSettings): string | undefined {
    if (!this.profiles.has(chatProfile)) return `There is no chat profile "${chatProfile}".`;
    if (requiredPolicy === null || this.policies.has(requiredPolicy)) return undefined;
    return `There is no policy "${requiredPolicy}".`;
  }

  private *profileFaults({ chatProfile }: AgentSettings): Iterable<Fault> {
    if (this.profiles.has(chatProfile)) return;
    yield { field: 'chatProfile', reason: 'not-found', clause: 'is not in chatProfiles' };
  }

  private *policyFaults({ requiredPolicy }: AgentSettings, code?: AgentSettings): Iterable<Fault> {
    const field = 'requiredPolicy';
    if (code?.requiredPolicy) {
      if (requiredPolicy === code.requiredPolicy) return;
      yield { field, reason: 'not-allowed', clause: 'must stay as the code has it' };
    } else if (requiredPolicy !== null && !this.offeredPolicies.includes(requiredPolicy)) {
      const reason = this.policies.has(requiredPolicy) ? 'not-allowed' : 'not-found';
      yield { field, reason, clause: 'is not in agentPolicies' };
    }
  }
}

function* ceilingFaults(wanted: AgentSettings, code: AgentSettings): Iterable<Fault> {
  const reason = 'not-allowed';
  if (!wanted.toolSelectors.every((selector) => isGranted(selector, code.toolSelectors))) {
    yield { field: 'toolSelectors', reason, clause: 'must stay within those of the code' };
  }
  if (lowerAutonomy(wanted.autonomy, code.autonomy) !== wanted.autonomy) {
    yield { field: 'autonomy', reason, clause: `must not exceed the code's "${code.autonomy}"` };
  }
}
