// The catalog of tools, and the one invoker through which every call goes.
export {
  type ApprovalVerifier,
  type Evidence,
  type Expectation,
  RegisteredVerifier,
  type Review,
} from './calls/approval-verifier.js';
export {
  type Admission,
  type Admitted,
  type Authority,
  authorityFor,
  type CallSite,
  executionOf,
  madeBy,
  type Mandate,
  type PlannedCall,
  type Step,
} from './calls/call-site.js';
export {
  auditDetailsOf,
  causeOf,
  consultationDetailsOf,
  fingerprintOf,
  isSensitive,
  MAX_PREVIEW_CHARS,
  noticeOf,
  preview,
  proposalHashOf,
  REDACTED,
  type ShownCall,
  toToolCallPart,
  traceCall,
} from './calls/call-views.js';
export { RouteCredentials } from './calls/credentials.service.js';
export {
  ANOTHER_STEP_FAILED,
  failedAt,
  isPlan,
  MAX_PLAN_STEPS,
  NO_COMMON_APPROVER,
  SKIPPED,
  stepsNamedBy,
  stepsOf,
} from './calls/plan.js';
export { describeFaults } from './calls/tool-arguments.js';
export type { Recipient } from './calls/tool-executor.service.js';
export {
  ACTOR_UNAVAILABLE,
  ALREADY_OPEN,
  BUDGET_EXHAUSTED,
  EXPIRED,
  FAILED,
  INTERRUPTED,
  LIMIT_REACHED,
  MAX_PAYLOAD_BYTES,
  NO_CREDENTIAL,
  NOT_AUTHORIZED,
  NOT_REPEATED,
  outcome,
  refusedByHost,
  rejected,
  STALE,
  succeeded,
  TIMED_OUT,
  type ToolOutcome,
  UNKNOWN,
  VETOED,
} from './calls/tool-outcome.js';
export { ToolCatalog } from './catalog/tool-catalog.service.js';
export { matches, MCP_CLIENT_ID, ToolOffers } from './catalog/tool-offers.service.js';
export {
  type Autonomy,
  type CatalogTool,
  displayNameOf,
  isConsultationTool,
  isRemoteTool,
  onlyReads,
  policiesOf,
  type SuppliedTool,
  type ToolCheck,
  type ToolSource,
} from './catalog/tool-source.js';
export {
  askTool,
  type Classification,
  defineTool,
  type InputOf,
  type ToolDefinition,
  type ToolEffect,
} from './definition/tool-definition.js';
export {
  Authorizes,
  type CallContext,
  type Done,
  type HandlerContext,
  type PresenterContext,
  Presents,
  type PreviewContext,
  type PreviewedChange,
  Previews,
  Tool,
  type ToolContext,
  ToolFilter,
  Undoes,
} from './definition/tool.decorators.js';
export { Displays } from './display/displays.service.js';
export {
  type FileSource,
  type FoundFile,
  type ImageFacts,
  type LoadedImage,
  RegisteredFiles,
} from './files/file-source.js';
export type { ToolFile, ToolFiles } from './files/tool-files.js';
export { compileCheck, type SchemaCheck } from './input/json-schema-check.js';
export { type DeclaredPage, readPage, sendingPageSchema } from './page/page-declarations.js';
export {
  ACTION_NOT_RUN,
  ACTION_UNKNOWN,
  actionNameOf,
  outcomeOfAction,
  pageTool,
} from './page/page-tool.js';
export {
  isSameEffect,
  isSameKindOfEffect,
  type Preview,
  type ShownChanges,
} from './previews/preview.js';
export { toResultJson } from './results/result-json.js';
export { ToolImage } from './results/tool-image.js';
export {
  RouteTool,
  type RouteToolOptions,
  type RouteToolsOptions,
} from './routes/route-options.js';
export { type AbandonedCall, ClaimCall } from './store/claim-call.transition.js';
export { EndCall } from './store/end-call.transition.js';
export { type CallJournal, NO_JOURNAL, StartCall } from './store/start-call.transition.js';
export {
  type ConsultationFacts,
  type EndedCall,
  openAttemptsOf,
  type ThreadFacts,
  TOOL_CALLS_VIEW,
  type ToolCall,
} from './store/tables.js';
export { type PastCall, ToolCallsRepository } from './store/tool-calls.repository.js';
export {
  eraseArguments,
  eraseRejectionReasons,
  isCallOn,
  refersTo,
  unlessSensitive,
} from './store/tool-records.js';
export { type BegunCall, type ReferredCall, ToolInvoker } from './tool-invoker.service.js';
export { ToolsModule } from './tools.module.js';
