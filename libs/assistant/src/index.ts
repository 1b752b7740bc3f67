export type { TurnOutcome } from '../../client/src/turn-outcome.js';
export {
  AgentConfiguration,
  type AgentDefinition,
  defineAgent,
  textFile,
  type TextFile,
  type Trigger,
} from './agents/index.js';
export {
  ApprovalPolicySelector,
  type ApprovedProposal,
  ApproverDirectory,
  type ApproverList,
  type GuardedProposal,
  ProposalExecutor,
  ProposalGuard,
  type ProposalGuardContext,
  type ProposedCall,
} from './approvals/index.js';
export type { AssistantAsyncOptions, AssistantOptions } from './assistant-options.js';
export { AssistantModule } from './assistant.module.js';
export {
  type ApplicationMessage,
  type ChannelTurn,
  ConversationMessages,
  ConversationTurns,
  escapeMarkdown,
  Proposals,
} from './chat/index.js';
export { type TurnContext, TurnContextProvider } from './engine/index.js';
export { FeedbackSink } from './feedback/index.js';
export {
  type ApprovalPolicy,
  ApproverCandidates,
  type AssistantNotification,
  AssistantPrivacy,
  AuditSink,
  defineApprovalPolicy,
  type Division,
  DivisionDirectory,
  type ExportedRecord,
  type Member,
  NotificationSink,
  type Scope,
  type Subject,
  type SubjectReference,
  type SubjectResolver,
  type SubjectSet,
  SubjectType,
} from './governance/index.js';
export { type McpHealth, McpHealthIndicator } from './integrations/index.js';
export {
  type Actor,
  ActorDirectory,
  AssistantError,
  type AssistantHealth,
  type Authenticator,
  CallScope,
  type CallScopeContext,
  type ChatProfile,
  type ErrorReportContext,
  ErrorReporter,
  type GuardOptions,
  type Identity,
  isRehearsal,
  type Limits,
  permission,
  Policy,
  type PolicyCheck,
  QueueHealthIndicator,
  StorageHealthIndicator,
  type StorageOptions,
  ToolError,
  type Transactions,
} from './platform/index.js';
export {
  AgentRuns,
  type ApplicationEvent,
  defineEvent,
  type EventType,
  onEvent,
  onSchedule,
  onWebhook,
  SubjectWork,
} from './runs/index.js';
export {
  Authorizes,
  type CallContext,
  defineTool,
  type Done,
  type InputOf,
  type PresenterContext,
  Presents,
  type PreviewContext,
  type PreviewedChange,
  Previews,
  RouteCredentials,
  RouteTool,
  type RouteToolOptions,
  Tool,
  type ToolContext,
  type ToolDefinition,
  ToolFilter,
  Undoes,
} from './tools/index.js';
export type {
  AdminAgent,
  AgentStateView,
  ApplicationContext,
  AuditEvent,
  Change,
  Feedback,
  Message,
  Page,
  PlanStep,
  Presentation,
  Proposal,
  Receipt,
  Role,
  WorkOnSubject,
  WorkSummary,
} from './wire.js';
export * from './files/public.js';
export * from './files/in-tools/public.js';
export * from './knowledge/public.js';
