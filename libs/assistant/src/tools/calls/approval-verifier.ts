import type { Sql, Write } from '../../core/storage/sql.js';
import type { ToolCall } from './tool-call.entity.js';
import type { ToolOutcome } from './tool-outcome.js';

/** How the invoker learns of approvals, without depending on the module that keeps them. */
export interface ApprovalVerifier {
  /**
   * A query with one row, `decided_by` and `decided_at`, if exactly this call was approved. It is
   * part of the statement that takes the lease, so nothing can change between check and start.
   */
  evidenceFor(call: ToolCall): Sql;
  /** A condition: the agent's kill switch is engaged. `agentId` is an expression. */
  isHalted(agentId: Sql): Sql;
  onStart(call: ToolCall): Write[];
  onEnd(call: ToolCall, outcome: ToolOutcome): Write[];
}
