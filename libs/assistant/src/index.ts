export { AssistantModule } from './assistant.module.js';
export type { AssistantAsyncOptions, AssistantOptions } from './assistant-options.js';

export type { Actor } from './core/actor.js';
export { AssistantError } from './core/assistant-error.js';
export type { ChatProfile } from './core/chat-profile.js';
export type {
  Authenticator,
  Identity,
  PolicyCheck,
  StorageOptions,
  Transactions,
} from './core/options/core-options.js';
export type { Limits } from './core/options/limits.js';
export type {
  Message,
  Page,
  Presentation,
  Proposal,
  Receipt,
  WorkOnSubject,
  WorkSummary,
} from './core/wire.js';
export { ActorDirectory } from './core/host/actor-directory.decorator.js';
export { CallScope, type CallScopeContext } from './core/host/call-scope.decorator.js';
export { ErrorReporter, type ErrorReportContext } from './core/host/error-reporter.decorator.js';
export { permission, Policy } from './core/host/policy.decorator.js';
export { ToolError } from './core/host/refusal.js';

export {
  type ApplicationMessage,
  ConversationMessages,
} from './chat/channels/conversation-messages.service.js';
export { type ChannelTurn, ConversationTurns } from './chat/channels/conversation-turns.service.js';
export type { TurnOutcome } from '../../client/src/turn-outcome.js';
export { escapeMarkdown } from './chat/channels/escape-markdown.js';
export { Proposals } from './chat/channels/proposals.service.js';
export { SubjectWork } from './inbox/subject-work.service.js';

export type { AuditEvent } from './audit/audit-event.js';
export { AuditSink } from './audit/audit-sink.decorator.js';

export type {
  CallContext,
  PresenterContext,
  ToolContext,
} from './tools/definition/tool-context.js';
export {
  defineTool,
  type InputOf,
  type ToolDefinition,
} from './tools/definition/tool-definition.js';
export { Authorizes, Presents, Tool, ToolFilter } from './tools/definition/tool.decorators.js';

export {
  type TurnContext,
  TurnContextProvider,
} from './turns/prompt/turn-context-provider.decorator.js';

export * from './admin/index.js';
export * from './agents/index.js';
export * from './approval-policies/index.js';
export * from './approvals/index.js';
export * from './feedback/index.js';
export * from './health/index.js';
export * from './mcp-client/index.js';
export * from './notifications/index.js';
export * from './privacy/index.js';
export * from './schedules/index.js';
export * from './subjects/index.js';
export * from './triggers/index.js';
