import { z } from 'zod';
import type { SaveGuard } from './admin.js';
import { adminChoicesSchema } from './admin.js';
import { turnUsageSchema } from './usage.js';

/** Who decides what a consulted agent proposes, and with whose rights it runs. */
export type ConsultationRoute = z.infer<typeof consultationRouteSchema>;
export const consultationRouteSchema = z.enum([
  'asker-decides',
  'subject-asker-rights',
  'subject-agent-rights',
]);

/** Of an approval that a consulted agent proposed, in the asker's chat. */
export type ApprovalConsultation = z.infer<typeof approvalConsultationSchema>;
export const approvalConsultationSchema = z.object({
  agentId: z.string(),
  subjectType: z.string(),
  subjectId: z.string(),
  answer: z.string(),
  leaveRoute: consultationRouteSchema
    .nullable()
    .describe('Where the decision `leave` would send it.'),
});

/** It never holds the question or the answer. */
export type Consultation = z.infer<typeof consultationSchema>;
export const consultationSchema = z.object({
  id: z.string(),
  askerId: z.string(),
  askerName: z.string(),
  askingAgentId: z.string(),
  outcome: z.enum(['running', 'answered', 'budget-exhausted', 'timed-out', 'cancelled', 'failed']),
  usage: turnUsageSchema,
  proposalCount: z.number(),
  source: z.enum(['code', 'data']),
  dataVersion: z.number().nullable(),
  createdAt: z.string(),
});

export type ConsultationLimits = z.infer<typeof consultationLimitsSchema>;
export const consultationLimitsSchema = z.object({
  maxToolCalls: z.number(),
  timeoutMs: z.number(),
  maxAnswerChars: z.number(),
});

/** The most that a consultation which is saved as data may have. */
export type ConsultationCeiling = z.infer<typeof consultationCeilingSchema>;
export const consultationCeilingSchema = z.object({
  routes: z.array(consultationRouteSchema),
  allowRequests: z.boolean(),
  allowMcp: z.boolean(),
  limits: consultationLimitsSchema,
});

export type ConsultationSettings = z.infer<typeof consultationSettingsSchema>;
export const consultationSettingsSchema = z.object({
  ...consultationCeilingSchema.shape,
  policy: z
    .string()
    .nullable()
    .describe("What the asker must pass, besides the agent's own policies."),
});

export type AdminConsultation = z.infer<typeof adminConsultationSchema>;
export const adminConsultationSchema = z.object({
  ...consultationSettingsSchema.shape,
  subjectType: z.string(),
  version: z.number().describe("Of one in the code, the agent's `codeVersion`."),
  problems: z.array(z.string()).describe('While it has any, it is out of effect.'),
  effectiveRoutes: z
    .array(consultationRouteSchema)
    .describe('Those of `routes` that are turned on, and can work here.'),
  selectedBy: z.array(z.string()).describe('The agents whose selectors match its tools.'),
});

/** It replaces the whole consultation. `expectedVersion` is 0 for a new one. */
export type ConsultationChange = Partial<Omit<ConsultationSettings, 'limits'>> & {
  limits?: Partial<ConsultationLimits>;
} & SaveGuard;

export interface ConsultationRouteSwitch extends SaveGuard {
  subjectType: string;
  /** Those that are to be on. */
  routes: ConsultationRoute[];
  /** The agent's. */
  expectedVersion: number;
}

export type AgentConsultations = z.infer<typeof agentConsultationsSchema>;
export const agentConsultationsSchema = z.object({
  id: z.string(),
  version: z.number().describe("The agent's."),
  codeConsultations: z.array(adminConsultationSchema),
  dataConsultations: z.array(adminConsultationSchema),
  consultationCeiling: consultationCeilingSchema
    .nullable()
    .describe('`null` if the agent can have none as data.'),
});

export type RunCatalog = z.infer<typeof runCatalogSchema>;
export const runCatalogSchema = z.object({
  ...adminChoicesSchema.omit({ chatProfiles: true }).shape,
  consultationCeiling: consultationCeilingSchema.nullable(),
  triggers: z.array(
    z.object({
      id: z.string(),
      agentId: z.string(),
      kind: z.enum(['event', 'schedule', 'webhook']),
    }),
  ),
});
