import { z } from 'zod';
import { clientContextSchema } from '../../wire.js';

const messageSchema = z.object({ id: z.string(), role: z.string(), parts: z.array(z.unknown()) });

/** The part of what the AI SDK's chat transport sends that is read. The rest is accepted and has no effect. */
export type AiSdkRequest = z.infer<typeof aiSdkRequestSchema>;
export const aiSdkRequestSchema = z.object({
  id: z.string().describe('Any string. It names one chat of this caller with this agent.'),
  messages: z
    .array(messageSchema)
    .optional()
    .describe('Only the newest user message is read, or a reply to what the turn waits for.'),
  message: messageSchema.optional().describe('The last message alone, in place of `messages`.'),
  trigger: z.enum(['submit-message', 'regenerate-message']).optional(),
  messageId: z
    .string()
    .optional()
    .describe('The user message that is edited, or the answer that goes on.'),
  tools: z
    .record(
      z.string(),
      z.object({ description: z.string().optional(), parameters: z.unknown().optional() }),
    )
    .optional()
    .describe(
      "The front end's own. The model gets those that are among the agent's `pageActions`.",
    ),
  system: z.string().optional().describe('It becomes one of the `notes` of the `clientContext`.'),
  replacesMissing: z
    .boolean()
    .optional()
    .describe('A new message takes the place of the stored ones that `messages` stops short of.'),
  clientContext: clientContextSchema.optional(),
  onDisconnect: z.enum(['cancel', 'continue']).optional(),
});
