// Options, the lifecycle, calls into the host's code, the database, queues, the outbox and telemetry.
export { type Actor, agentActor, type Caller, personKey, tenantKey } from './actor.js';
export { AssistantError, invalidField } from './assistant-error.js';
export type { ChatModel, ChatProfile, ModelPrice } from './chat-profile.js';
export { Clock } from './clock.service.js';
export { cronFault, nextOccurrence, timesPerDay } from './cron.js';
export {
  poolConfig,
  type StorageOptions,
  storageSchema,
  type StorageSettings,
} from './database/data-source.js';
export { Database, type Results } from './database/database.service.js';
export {
  above,
  atLeast,
  atMost,
  below,
  containing,
  type Filter,
  ifGiven,
  noneOf,
  oneOf,
  otherThan,
  Test,
} from './database/filters.js';
export {
  ConnectionLostError,
  HostTransactions,
  type OpenTransaction,
} from './database/host-transactions.service.js';
export {
  applyMigrations,
  EMPTY_DATABASE,
  migrationScript,
  migrationStateAt,
} from './database/migrator.js';
export { explain } from './database/preparation.js';
export { allRows, countOf, firstRow, mapRead, type Read } from './database/reads.js';
export {
  allOf,
  ALWAYS,
  anyOf,
  condition,
  type Condition,
  expression,
  type Expression,
  fromNow,
  json,
  list,
  name,
  not,
  NOW,
  paging,
  query,
  type Query,
  sql,
  Sql,
  textArray,
  toSnakeCase,
  withItems,
} from './database/sql.js';
export { STAY_WHILE_IDLE } from './database/sessions.js';
export { Rows, Selection, Table, tableOf, type Values, View } from './database/table.js';
export { TransactionWatch } from './database/transaction-watch.js';
export {
  announce,
  announcing,
  fromGuard,
  type Guard,
  GUARD,
  GUARD_HELD,
  guardIf,
  guardOf,
  LOST_RACE,
  type LostRace,
  NO_CONDITION,
  retryOnLostRace,
  write,
  type Write,
} from './database/transition.js';
export { orAbort, TimeoutError, withDeadline } from './deadline.js';
export { type Audience, type DomainEventMap, DomainEvents } from './domain-events.service.js';
export { errorType, isOutage, logFailure, sparseLog } from './failures.js';
export { asId, hashJson, idFrom, sha256 } from './hash.js';
export {
  type AssistantHealth,
  QueueHealthIndicator,
  StorageHealthIndicator,
} from './health.indicators.js';
export { hostOf, isListed } from './host-names.js';
export { ACTOR_DIRECTORY, ActorDirectory, Actors } from './host/actors.service.js';
export { type CarriedContext, carryContext } from './host/call-context.js';
export { type Cause, currentCause, withCause } from './host/cause.js';
export {
  CallScope,
  type CallScopeContext,
  type ErrorReportContext,
  ErrorReporter,
  type HostCall,
  HostCode,
  scopeOf,
} from './host/host-code.service.js';
export { type HostClass, type HostMethod, HostProviders } from './host/host-providers.service.js';
export {
  type ClassDecoratorFor,
  defineMark,
  isMarkKey,
  markClass,
  markMethod,
} from './host/marks.js';
export { watchNextMethod } from './host/method-versions.js';
export { permission, Policies, Policy } from './host/policies.service.js';
export { isClientError, isDeliberateRefusal, ToolError } from './host/refusal.js';
export { isRehearsal } from './host/rehearsal.js';
export { type Identity, type KnownActor, readIdentity, whyUnusable } from './identity.js';
export { hasTooManyValues, JsonGauge, MAX_JSON_VALUES } from './json-gauge.js';
export {
  isNestedDeeperThan,
  isRecord,
  type Json,
  type JsonObject,
  withoutUndefined,
} from './json.js';
export { whileRenewing } from './lease-renewal.js';
export { Lifecycle } from './lifecycle.service.js';
export { languageTagOf } from './languages/language-tags.js';
export { Languages, type ServerTexts } from './languages/languages.service.js';
export { forLocale, languageOf, localize, type Localized, localizedSchema } from './localized.js';
export {
  contextFor,
  instanceFor,
  isSingleton,
  type LazyRequest,
  type Wrapper,
} from './host/request-scope.js';
export { AuthSettings } from './options/auth-settings.service.js';
export type {
  Authenticator,
  AuthOptions,
  CoreOptions,
  GuardOptions,
  JwtOptions,
  PolicyCheck,
  Transactions,
} from './options/core-options.js';
export {
  type McpOptions,
  McpSettings,
  type ServerSettings,
} from './options/mcp-settings.service.js';
export { ADJUST_OPTIONS, HOST_OPTIONS, OptionReader } from './options/option-reader.service.js';
export {
  chatProfileSchema,
  cronSchema,
  DASH_CASE_ID,
  dashCaseIdSchema,
  functionSchema,
  originSchema,
  timeZoneSchema,
  unreservedIdSchema,
} from './options/option-schemas.js';
export { HOST_PATHS, type Limits, type PathOptions, Settings } from './options/settings.service.js';
export { OutboundGuard } from './outbound/outbound-guard.service.js';
export { Outbox } from './outbox/outbox.service.js';
export { type Receiver, Topic } from './outbox/topic.js';
export { optionalIdSchema, parseOrRefuse } from './parse-or-refuse.js';
export { Passes } from './passes.js';
export { PlatformModule } from './platform.module.js';
export { FairQueue } from './queue/fair-queue.js';
export { Maintenance } from './queue/maintenance.service.js';
export { type QueueOptions, Queues } from './queue/queues.service.js';
export type { WorkQueue } from './queue/work-queue.js';
export { RedisConnections } from './redis-connections.service.js';
export { StartupProblems } from './startup-problems.js';
export { discardQueued, queuedField, removeQueuedField } from './store/outbox.repository.js';
export { Tenancy } from './store/tenancy.service.js';
export { instruments, type Operation, type Report, SCOPE, traced } from './telemetry.js';
export {
  abbreviate,
  cleanText,
  cut,
  endsInsidePair,
  escapeTags,
  isBlank,
  isLongerThan,
  normalise,
  toCleanJson,
  toSingleLine,
} from './text.js';
export { thoseThat } from './those-that.js';
