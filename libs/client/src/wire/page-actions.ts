import { z } from 'zod';

/** Something that the page can do for the model, such as `navigate`. */
export interface PageActionDeclaration {
  name: string;
  /** At most 1,000 characters. */
  description: string;
  /** The JSON Schema of an object, in at most 8 KB. Without one, the action takes no arguments. */
  inputSchema?: Record<string, unknown>;
}

/** The page from which a message is sent. */
export interface SendingPage {
  /** Chosen by the client. It stays the same across a reload, and differs between tabs. */
  id: string;
  /** Those that the agent's definition does not allow are not offered to the model. */
  actions: PageActionDeclaration[];
}

/** The model's call of a page's action, for which the turn waits. */
export type ActionRequest = z.infer<typeof actionRequestSchema>;
export const actionRequestSchema = z.object({
  invocationId: z.string(),
  pageId: z.string().describe('Of the page that is to run it.'),
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  expiresAt: z.string(),
  isClaimed: z.literal(true).optional().describe('A page has begun to run it.'),
  actorId: z
    .string()
    .optional()
    .describe('In a thread: whose page it is. Other readers get neither its id nor the arguments.'),
});

export interface ActionResultRequest {
  /** `unknown` if the page began the action, and was reloaded before it had ended. */
  status: 'succeeded' | 'failed' | 'unknown';
  /** Any JSON of at most 32 KB. The model gets it as text from outside. */
  result?: unknown;
  /** What becomes of the resumed turn when the client goes away. The default is `cancel`. */
  onDisconnect?: 'cancel' | 'continue';
}
