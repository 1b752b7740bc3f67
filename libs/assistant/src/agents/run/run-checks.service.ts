import { Injectable } from '@nestjs/common';
import { ApprovalPolicies } from '../../approval-policies/approval-policies.service.js';
import { Policies } from '../../core/host/policies.service.js';
import type { RunReferences } from './run-definition.schema.js';

/** Checks at start-up that whatever a code agent's `run` names exists, and can be used that way. */
@Injectable()
export class RunChecks {
  constructor(
    private readonly policies: Policies,
    private readonly approvalPolicies: ApprovalPolicies,
  ) {}

  check(run: RunReferences, where: string): void {
    this.policies.expect(run.runPolicy, `${where}.runPolicy`);
    this.policies.expect(run.viewPolicy, `${where}.viewPolicy`);
    if (run.approvalPolicy !== undefined) {
      this.approvalPolicies.register(run.approvalPolicy, `${where}.approvalPolicy`);
    }
    for (const [toolId, policy] of Object.entries(run.approvalPolicyByTool)) {
      this.approvalPolicies.register(policy, `${where}.approvalPolicyByTool[${toolId}]`);
    }
  }
}
