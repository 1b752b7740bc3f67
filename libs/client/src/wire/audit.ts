import { z } from 'zod';
import { openSet } from './open-set.js';

export type InstructionLayer = z.infer<typeof instructionLayerSchema>;
export const instructionLayerSchema = z.enum(['rules', 'application', 'agent', 'style']);

/** Says which instructions a model had, without their text. */
export type InstructionsRecord = z.infer<typeof instructionsRecordSchema>;
export const instructionsRecordSchema = z.object({
  hash: z.string(),
  layers: z.record(instructionLayerSchema, z.object({ version: z.number(), hash: z.string() })),
});

export type AuditEventType =
  | 'AgentRecorded'
  | 'AdminContextChanged'
  | 'AdminAgentCreated'
  | 'AdminAgentChanged'
  | 'AdminAgentReset'
  | 'AdminAgentDeleted'
  | 'AdminAgentStateChanged'
  | 'AdminKillSwitchEngaged'
  | 'AdminKillSwitchReleased'
  | 'AdminMcpServerCreated'
  | 'AdminMcpServerChanged'
  | 'AdminMcpServerDeleted'
  | 'AdminMcpServerSynced'
  | 'AdminMcpToolChanged'
  | 'McpConnectionAuthorized'
  | 'McpConnectionChanged'
  | 'McpConnectionLapsed'
  | 'McpConnectionRevoked'
  | 'AdminConsultationSaved'
  | 'AdminConsultationDeleted'
  | 'AdminConsultationRoutesChanged'
  | 'AdminAgentFeedbackExported'
  | 'AdminAgentReplayStarted'
  | 'AdminAgentReplayRead'
  | 'ConsultationStarted'
  | 'ConsultationEnded'
  | 'FeedbackGiven'
  | 'AnswerRated'
  | 'RatingRemoved'
  | 'ActorExported'
  | 'ActorErased'
  | 'SubjectErased'
  | 'PreferencesChanged'
  | 'FileUploaded'
  | 'FileRemoved'
  | 'AdminDocumentSaved'
  | 'AdminDocumentRemoved'
  | 'MemoryCorrected'
  | 'MemoryDeleted'
  | 'MemorySettingsChanged'
  | 'PushSubscribed'
  | 'PushUnsubscribed'
  | 'ApplicationMessagePosted'
  | 'QuestionAsked'
  | 'QuestionAnswered'
  | 'ConversationCreated'
  | 'ConversationRenamed'
  | 'ConversationDeleted'
  | 'AnswerRetried'
  | 'MessageEdited'
  | 'TurnStarted'
  | 'TurnCompleted'
  | 'TurnCancelled'
  | 'TurnFailed'
  | 'TriggerReceived'
  | 'RunStarted'
  | 'RunReleased'
  | 'RunRecovered'
  | 'RunCompleted'
  | 'RunCancelled'
  | 'RunFailed'
  | 'MemoryUpdated'
  | 'ToolCallStarted'
  | 'ToolCallRecovered'
  | 'ToolCallEnded'
  | 'ApprovalRequested'
  | 'ApprovalVoted'
  | 'ApprovalApproved'
  | 'ApprovalEscalated'
  | 'ApprovalHandedOver'
  | 'ApprovalResolved'
  | 'ApprovalReExecuted'
  | 'ApprovalRejected'
  | 'ApprovalSuperseded'
  | 'ApprovalExpired'
  | 'ApprovalWithdrawn'
  | 'ApprovalStale'
  | 'ApprovalExecuted'
  | 'ApprovalExecutionFailed'
  | 'ApprovalExecutionUnknown';

/** Ids, versions, hashes and codes. There is no field in which content would fit. */
export type AuditDetails = z.infer<typeof auditDetailsSchema>;
export const auditDetailsSchema = z.object({
  agentVersion: z.number().optional(),
  instructions: instructionsRecordSchema.optional(),
  conversationId: z.string().optional(),
  turnId: z.string().optional(),
  runId: z.string().optional(),
  triggerId: z.string().optional(),
  invocationId: z.string().optional(),
  messageId: z.string().optional(),
  questionId: z.string().optional(),
  fileId: z.string().optional(),
  collection: z.string().optional(),
  documentId: z.string().optional(),
  contextVersion: z.number().optional(),
  contextHash: z.string().optional(),
  consultationId: z.string().optional(),
  source: z.string().optional().describe('Of a consultation: `code` or `data`.'),
  dataVersion: z.number().optional(),
  route: z.string().optional(),
  replayId: z.string().optional(),
  category: z.string().optional(),
  serverId: z.string().optional(),
  holder: z.string().optional().describe('Of a connection: `organisation` or `person`.'),
  toolId: z.string().optional(),
  toolVersion: z.number().optional(),
  approvalId: z.string().optional(),
  proposalHash: z.string().optional(),
  policyId: z.string().optional(),
  grantSource: z.string().optional(),
  targetActorId: z.string().optional().describe('Of an export or an erasure: whose data it was.'),
  subjectType: z.string().optional(),
  subjectId: z.string().optional(),
  status: z.string().optional(),
  code: z.string().optional(),
});

export type AuditEvent = z.infer<typeof auditEventSchema>;
export const auditEventSchema = z.object({
  ...auditDetailsSchema.shape,
  id: z.string().describe('The same each time that the event is delivered.'),
  type: openSet<AuditEventType>().describe('Later releases add types.'),
  at: z.string(),
  tenantId: z.string().nullable(),
  actorId: z.string().nullable(),
  actorName: z
    .string()
    .optional()
    .describe('Looked up when the log is read. A sink does not get it.'),
  thread: z
    .object({ agentId: z.string(), subjectType: z.string(), subjectId: z.string() })
    .optional()
    .describe('Looked up like `actorName`, if `conversationId` is a thread that still exists.'),
  agentId: z.string().nullable(),
  channel: z.string().describe('`web` for the routes, `system` for start-up and maintenance.'),
});
