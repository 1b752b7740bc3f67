export type InstructionLayer = 'rules' | 'application' | 'agent' | 'style';

/** Says which instructions a model had, without their text. */
export interface InstructionsRecord {
  hash: string;
  layers: Record<InstructionLayer, { version: number; hash: string }>;
}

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
  | 'ActorExported'
  | 'ActorErased'
  | 'SubjectErased'
  | 'PreferencesChanged'
  | 'PushSubscribed'
  | 'PushUnsubscribed'
  | 'ApplicationMessagePosted'
  | 'QuestionAsked'
  | 'QuestionAnswered'
  | 'ConversationCreated'
  | 'ConversationRenamed'
  | 'ConversationDeleted'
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
export interface AuditDetails {
  agentVersion?: number;
  instructions?: InstructionsRecord;
  conversationId?: string;
  turnId?: string;
  runId?: string;
  triggerId?: string;
  invocationId?: string;
  messageId?: string;
  questionId?: string;
  contextVersion?: number;
  contextHash?: string;
  consultationId?: string;
  /** Of a consultation: `code` or `data`. */
  source?: string;
  dataVersion?: number;
  route?: string;
  replayId?: string;
  category?: string;
  serverId?: string;
  /** Of a connection: `organisation` or `person`. */
  holder?: string;
  toolId?: string;
  toolVersion?: number;
  approvalId?: string;
  proposalHash?: string;
  policyId?: string;
  grantSource?: string;
  /** Of an export or an erasure: whose data it was. */
  targetActorId?: string;
  subjectType?: string;
  subjectId?: string;
  status?: string;
  code?: string;
}

export interface AuditEvent extends AuditDetails {
  /** The same each time that the event is delivered. */
  id: string;
  /** Later releases add types. */
  type: AuditEventType | (string & {});
  at: string;
  tenantId: string | null;
  actorId: string | null;
  agentId: string | null;
  /** `web` for the routes, `system` for start-up and maintenance. */
  channel: string;
}
