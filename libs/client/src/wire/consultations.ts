import type { AdminChoices } from './admin.js';
import type { TurnUsage } from './usage.js';

/** Who decides what a consulted agent proposes, and with whose rights it runs. */
export type ConsultationRoute = 'asker-decides' | 'subject-asker-rights' | 'subject-agent-rights';

/** Of an approval that a consulted agent proposed, in the asker's chat. */
export interface ApprovalConsultation {
  agentId: string;
  subjectType: string;
  subjectId: string;
  answer: string;
  /** Where the decision `leave` would send it. */
  leaveRoute: ConsultationRoute | null;
}

/** It never holds the question or the answer. */
export interface Consultation {
  id: string;
  askerId: string;
  askingAgentId: string;
  outcome: 'running' | 'answered' | 'budget-exhausted' | 'timed-out' | 'cancelled' | 'failed';
  usage: TurnUsage;
  proposalCount: number;
  source: 'code' | 'data';
  dataVersion: number | null;
  createdAt: string;
}

export interface ConsultationLimits {
  maxToolCalls: number;
  timeoutMs: number;
  maxAnswerChars: number;
}

/** The most that a consultation which is saved as data may have. */
export interface ConsultationCeiling {
  routes: ConsultationRoute[];
  allowRequests: boolean;
  allowMcp: boolean;
  limits: ConsultationLimits;
}

export interface ConsultationSettings extends ConsultationCeiling {
  /** What the asker must pass, besides the agent's own policies. */
  policy: string | null;
}

export interface AdminConsultation extends ConsultationSettings {
  subjectType: string;
  /** Of one in the code, the agent's `codeVersion`. */
  version: number;
  /** While it has any, it is out of effect. */
  problems: string[];
  /** Those of `routes` that are turned on, and can work here. */
  effectiveRoutes: ConsultationRoute[];
  /** The agents whose selectors match its tools. */
  selectedBy: string[];
}

/** It replaces the whole consultation. `expectedVersion` is 0 for a new one. */
export type ConsultationChange = Partial<Omit<ConsultationSettings, 'limits'>> & {
  limits?: Partial<ConsultationLimits>;
  expectedVersion: number;
};

export interface ConsultationRouteSwitch {
  subjectType: string;
  /** Those that are to be on. */
  routes: ConsultationRoute[];
  /** The agent's. */
  expectedVersion: number;
}

export interface AgentConsultations {
  id: string;
  /** The agent's. */
  version: number;
  codeConsultations: AdminConsultation[];
  dataConsultations: AdminConsultation[];
  /** `null` if the agent can have none as data. */
  consultationCeiling: ConsultationCeiling | null;
}

export interface RunCatalog extends Omit<AdminChoices, 'chatProfiles'> {
  consultationCeiling: ConsultationCeiling | null;
  triggers: { id: string; agentId: string; kind: 'event' | 'schedule' | 'webhook' }[];
}
