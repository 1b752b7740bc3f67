import { z } from 'zod';
import { openSet } from './open-set.js';

/** Why a request was refused. */
export type RefusalCode =
  | 'assistant-unauthenticated'
  | 'assistant-authentication-unavailable'
  | 'assistant-forbidden'
  | 'assistant-cross-site-request'
  | 'assistant-validation'
  | 'assistant-payload-too-large'
  | 'assistant-route-not-found'
  | 'assistant-request-refused'
  | 'assistant-storage-unavailable'
  | 'assistant-internal-error'
  | 'assistant-agent-not-found'
  | 'assistant-agent-forbidden'
  | 'assistant-conversation-not-found'
  | 'assistant-conversation-busy'
  | 'assistant-message-invalid'
  | 'assistant-message-too-long'
  | 'assistant-message-duplicate'
  | 'assistant-message-not-found'
  | 'assistant-message-not-replaceable'
  | 'assistant-nothing-to-retry'
  | 'assistant-action-not-found'
  | 'assistant-action-not-pending'
  | 'assistant-too-many-turns'
  | 'assistant-too-many-requests'
  | 'assistant-too-many-sockets'
  | 'assistant-approval-not-found'
  | 'assistant-approval-expired'
  | 'assistant-approval-not-pending'
  | 'assistant-proposal-hash-mismatch'
  | 'assistant-version-conflict'
  | 'assistant-agent-exists'
  | 'assistant-code-agent-not-deletable'
  | 'assistant-agent-disabled'
  | 'assistant-agent-stopped'
  | 'assistant-question-not-found'
  | 'assistant-question-expired'
  | 'assistant-question-not-pending'
  | 'assistant-subject-not-found'
  | 'assistant-subject-access-denied'
  | 'assistant-subject-unavailable'
  | 'assistant-agent-does-not-work-on'
  | 'assistant-run-not-found'
  | 'assistant-run-not-retryable'
  | 'assistant-run-chain-too-deep'
  | 'assistant-tenant-required'
  | 'assistant-trigger-not-found'
  | 'assistant-webhook-signature-invalid'
  | 'assistant-webhook-payload-invalid'
  | 'assistant-approval-policy-denied'
  | 'assistant-four-eyes-required'
  | 'assistant-approval-already-decided'
  | 'assistant-approval-not-resolvable'
  | 'assistant-approval-not-undoable'
  | 'assistant-proposal-already-open'
  | 'assistant-decide-in-conversation'
  | 'assistant-decide-in-inbox'
  | 'assistant-question-forbidden'
  | 'assistant-mcp-host-blocked'
  | 'assistant-mcp-server-not-found'
  | 'assistant-mcp-server-exists'
  | 'assistant-mcp-tool-not-found'
  | 'assistant-mcp-connection-not-found'
  | 'assistant-mcp-flow-not-found'
  | 'assistant-mcp-unreachable'
  | 'assistant-mcp-unauthorized'
  | 'assistant-consult-asker-decides'
  | 'assistant-consultations-not-allowed'
  | 'assistant-consultation-in-code'
  | 'assistant-consultation-not-found'
  | 'assistant-feedback-not-accepted'
  | 'assistant-replay-not-found'
  | 'assistant-file-not-found'
  | 'assistant-file-too-large'
  | 'assistant-file-type-unknown'
  | 'assistant-file-format-outdated'
  | 'assistant-file-empty'
  | 'assistant-file-locked'
  | 'assistant-file-without-text'
  | 'assistant-file-damaged'
  | 'assistant-file-too-complex'
  | 'assistant-file-reader-missing'
  | 'assistant-too-many-files'
  | 'assistant-images-not-supported'
  | 'assistant-collection-not-found'
  | 'assistant-document-not-found'
  | 'assistant-memory-not-found'
  | 'assistant-turn-unreachable'
  | 'assistant-shutting-down';

/** The `errorCode` of a turn and of its message. */
export type TurnErrorCode =
  | 'assistant-turn-timeout'
  | 'assistant-server-lost'
  | 'assistant-page-unanswered'
  | 'assistant-model-unavailable'
  | 'assistant-model-refused'
  | 'assistant-model-quota'
  | 'assistant-model-misconfigured'
  | 'assistant-model-refused-image'
  | 'assistant-images-not-supported'
  | 'assistant-context-too-long'
  | 'assistant-answer-cut-off'
  | 'assistant-budget-exhausted'
  | 'assistant-tool-call-limit-reached'
  | 'assistant-answer-too-long'
  | 'assistant-run-superseded'
  | 'assistant-agent-disabled'
  | 'assistant-agent-does-not-work-on'
  | 'assistant-subject-not-found'
  | 'assistant-subject-unavailable'
  | 'assistant-actor-unavailable'
  | 'assistant-question-expired'
  | 'assistant-agent-stopped'
  | 'assistant-shutting-down'
  | 'assistant-approval-expired'
  | 'assistant-storage-unavailable'
  | 'assistant-internal-error';

/** The library's own values for a call's `resultCode`. A tool may add codes of its own. */
export type ToolResultCode =
  | 'ai-tool-not-authorized'
  | 'ai-tool-invalid-arguments'
  | 'ai-tool-failed'
  | 'ai-tool-timeout'
  | 'ai-tool-outcome-unknown'
  | 'assistant-approval-rejected'
  | 'assistant-approval-expired'
  | 'assistant-approval-stale'
  | 'assistant-proposal-already-open'
  | 'assistant-proposal-vetoed'
  | 'assistant-consult-agent-unavailable'
  | 'assistant-consult-subject-unavailable'
  | 'assistant-consult-depth-exceeded'
  | 'assistant-consult-budget-exhausted'
  | 'assistant-consult-proposal-refused'
  | 'assistant-consult-proposal-left'
  | 'assistant-mcp-unauthorized'
  | 'assistant-already-done'
  | 'assistant-memory-full'
  | 'assistant-actor-unavailable'
  | 'assistant-budget-exhausted'
  | 'assistant-tool-call-limit-reached'
  | 'assistant-turn-interrupted';

export type FieldError = z.infer<typeof fieldErrorSchema>;
export const fieldErrorSchema = z.enum([
  'required',
  'invalid',
  'too-long',
  'not-found',
  'not-allowed',
]);

export type ErrorBody = z.infer<typeof errorBodySchema>;
export const errorBodySchema = z.object({
  code: openSet<RefusalCode>(),
  messageKey: z.string().describe('`nh-assistant.errors.<code>`, for a translation table.'),
  message: z.string().describe('One English sentence that names the cause.'),
  errors: z
    .record(z.string(), z.array(fieldErrorSchema))
    .optional()
    .describe("By field. One of an edit's arguments is named `arguments.<path>`."),
});
