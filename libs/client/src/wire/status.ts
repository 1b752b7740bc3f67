import { z } from 'zod';

export type AgentSummary = z.infer<typeof agentSummarySchema>;
export const agentSummarySchema = z.object({
  id: z.string(),
  version: z.number(),
  displayName: z.string(),
  description: z.string().nullable(),
  canMutate: z.boolean().describe('Whether it has a tool that changes something.'),
  canChat: z.boolean().describe('Whether a new chat offers it. Some agents only work on subjects.'),
  suggestions: z.array(z.string()).optional().describe('Messages to start a chat with.'),
  hasMemory: z.literal(true).optional().describe('It keeps facts about the person.'),
  worksOn: z
    .array(z.string())
    .optional()
    .describe('Of an agent that works in the background: subject types, or `*` for every object.'),
});

export type AssistantStatus = z.infer<typeof assistantStatusSchema>;
export const assistantStatusSchema = z.union([
  z.object({ enabled: z.literal(false), agents: z.tuple([]) }),
  z.object({
    enabled: z.literal(true),
    actor: z.object({ id: z.string(), tenantId: z.string().nullable() }).describe('Who is asking.'),
    agents: z.array(agentSummarySchema),
    limits: z.object({
      maxMessageChars: z.number(),
      maxToolCallsPerTurn: z.number(),
      maxFileBytes: z.number(),
    }),
    language: z.string().optional().describe('The language in their preferences.'),
    canAdminister: z.boolean(),
    hubPath: z.string(),
    pushPublicKey: z
      .string()
      .optional()
      .describe('For `PushManager.subscribe`, when the host has set up Web Push.'),
  }),
]);
