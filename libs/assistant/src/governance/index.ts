// Who may do what, and the record of it: roles on subjects, approval policies, budgets, the audit and notifications.
export {
  AdminController,
  type Administrator,
  Author,
  CurrentAuthor,
  IsOperator,
  notAnOperator,
  ServesRecords,
  shownTo,
  withAuthorNames,
} from './admin/admin-access.js';
export {
  because,
  type Fault,
  filledText,
  flagField,
  nameField,
  parseFields,
  refusalOf,
  textField,
  versionField,
} from './admin/fields.js';
export { boundedPeriodOf, type Period, periodOf, periodSchema } from './admin/period.js';
export { DeletionDto, guardFields, isStoredAs, savedOrCreated } from './admin/saving.js';
export {
  ApprovalPolicies,
  policyReferenceSchema,
} from './approval-policies/approval-policies.service.js';
export {
  admitsOthers,
  type ApprovalPolicy,
  type ApprovalPolicyReference,
  DEFAULT_POLICY,
  defineApprovalPolicy,
  idOf,
  OWN_SAY,
  policyNamesIn,
  type RecordedPolicy,
} from './approval-policies/approval-policy.js';
export { AuditSink, type Origin, originOf, SYSTEM_CHANNEL, systemOrigin } from './audit.js';
export { GovernanceModule } from './governance.module.js';
export { type AssistantNotification, NotificationSink } from './notifications/notification.js';
export { Notifications } from './notifications/notifications.service.js';
export { WebPush } from './notifications/web-push.service.js';
export {
  type ActorKey,
  actorKeyOf,
  type AgentMove,
  type AreaRecords,
  ERASED,
  type ErasurePart,
  type ExportSource,
  type Finds,
  type FoundIds,
  type Removal,
  type SubjectKey,
} from './privacy/area-records.js';
export { AssistantPrivacy } from './privacy/assistant-privacy.service.js';
export type { ExportedRecord } from './privacy/exported-record.js';
export { Retention, type RetentionOptions } from './privacy/retention.service.js';
export { Audit, toAuditEvent } from './store/audit.repository.js';
export { Budgets, type Payer } from './store/budgets.repository.js';
export {
  type Allowance,
  type Demand,
  ModelAllowances,
  type Spend,
} from './store/model-allowances.repository.js';
export { type NameOf, People, storedNameOf } from './store/people.repository.js';
export {
  alongside,
  among,
  CONVERSATIONS_PER_BATCH,
  deleteUnlocked,
  exportOf,
  liveWork,
  ROWS_PER_BATCH,
  unionOf,
  untilNoneLeft,
} from './store/record-queries.js';
export { RecordRegistry } from './store/record-registry.js';
export { visibleTo, within } from './store/report-filters.js';
export { AUDIT_VIEW, PEOPLE_VIEW } from './store/tables.js';
export { SubjectMembers } from './store/subject-members.repository.js';
export { Candidates } from './subjects/candidates.service.js';
export {
  ApproverCandidates,
  type Division,
  DivisionDirectory,
  type SubjectSet,
  SubjectType,
} from './subjects/host-providers.js';
export { isUsableId } from './subjects/resolver-answers.js';
export {
  type SubjectSetReference,
  SubjectSets,
  type TenantSubject,
} from './subjects/subject-sets.service.js';
export {
  covers,
  isAtLeast,
  type Member,
  type ResolvedSubject,
  ROLES,
  type Scope,
  type Subject,
  type SubjectOptions,
  type SubjectReference,
  type SubjectResolver,
  SYSTEM_TYPE,
} from './subjects/subject.js';
export { type Standing, Subjects } from './subjects/subjects.service.js';
