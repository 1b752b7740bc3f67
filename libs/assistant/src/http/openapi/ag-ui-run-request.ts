import { z } from 'zod';
import { clientContextSchema } from '../../wire.js';

/** The part of AG-UI's `RunAgentInput` that is read. The rest is accepted and has no effect. */
export type AgUiRunRequest = z.infer<typeof agUiRunRequestSchema>;
export const agUiRunRequestSchema = z.object({
  threadId: z.string().describe('Any string. It names one chat of this caller with this agent.'),
  runId: z.string(),
  messages: z
    .array(z.object({ id: z.string(), role: z.string(), content: z.unknown().optional() }))
    .describe(
      'Only the last one with the role `user` is read, and the result of a front-end tool.',
    ),
  resume: z
    .array(
      z.object({
        interruptId: z.string(),
        status: z.enum(['resolved', 'cancelled']),
        payload: z.unknown().optional(),
      }),
    )
    .max(1)
    .optional()
    .describe('At most one, since a turn waits for one thing at a time.'),
  tools: z
    .array(
      z.object({ name: z.string(), description: z.string(), parameters: z.unknown().optional() }),
    )
    .optional()
    .describe(
      "The front end's own. The model gets those that are among the agent's `pageActions`.",
    ),
  context: z
    .array(z.object({ description: z.string(), value: z.string() }))
    .optional()
    .describe(
      "What the page tells of itself. Each becomes one of the `notes` of the turn's `clientContext`.",
    ),
  forwardedProps: z
    .object({ clientContext: clientContextSchema, onDisconnect: z.enum(['cancel', 'continue']) })
    .partial()
    .optional(),
});
