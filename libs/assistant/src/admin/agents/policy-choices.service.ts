import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Policies } from '../../core/host/policies.service.js';
import { Lifecycle } from '../../core/lifecycle.service.js';
import { OptionReader } from '../../core/options/option-reader.service.js';
import type { AdminChoices } from '../../core/wire.js';
import type { Fault } from '../shared/fields.js';

const agentPoliciesSchema = z
  .array(z.strictObject({ name: z.string(), description: z.string() }))
  .optional();

/** The policies that an administrator may put on an agent. */
@Injectable()
export class PolicyChoices {
  readonly offered: AdminChoices['policies'];

  constructor(
    options: OptionReader,
    private readonly policies: Policies,
    lifecycle: Lifecycle,
  ) {
    this.offered = options.read('agentPolicies', agentPoliciesSchema) ?? [];
    lifecycle.on('load', () => {
      for (const { name } of this.offered) policies.expect(name, 'agentPolicies');
    });
  }

  faultsOf(field: string, wanted: string | null, inCode?: string | null): Fault[] {
    if (inCode) {
      const clause = 'must stay as the code has it';
      return wanted === inCode ? [] : [{ field, reason: 'not-allowed', clause }];
    }
    if (wanted === null || this.offered.some(({ name }) => name === wanted)) return [];
    const reason = this.policies.has(wanted) ? 'not-allowed' : 'not-found';
    return [{ field, reason, clause: 'is not in agentPolicies' }];
  }
}
