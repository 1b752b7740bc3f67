import { z } from 'zod';
import type { SaveGuard } from './admin.js';

export type McpAuthMode = z.infer<typeof mcpAuthModeSchema>;
export const mcpAuthModeSchema = z.enum([
  'none',
  'bearer',
  'api-key',
  'forward-user-token',
  'oauth',
]);

/** What an administrator can set, apart from the secret. */
export type McpServerFields = z.infer<typeof mcpServerFieldsSchema>;
export const mcpServerFieldsSchema = z.object({
  displayName: z.string(),
  url: z.string(),
  authMode: mcpAuthModeSchema,
  headerName: z.string().nullable().describe('For `api-key`; `X-API-Key` when `null`.'),
  oauthConnections: z
    .enum(['either', 'organisation', 'person'])
    .describe("Whose OAuth connection a call uses. `either` is the person's own if they have one."),
  oauthClientId: z
    .string()
    .nullable()
    .describe('A client that was registered by hand, whose secret is `secret`.'),
  oauthScope: z
    .string()
    .nullable()
    .describe('Asked for instead of the scope that the server names.'),
  requiredPolicy: z.string().nullable(),
  isTrustedWithData: z
    .boolean()
    .describe(
      "Its reads need no approval, even in a conversation with outside text and the application's data.",
    ),
  isEnabled: z.boolean(),
});

export type McpFailureCode = z.infer<typeof mcpFailureCodeSchema>;
export const mcpFailureCodeSchema = z.enum([
  'assistant-mcp-unreachable',
  'assistant-mcp-unauthorized',
  'assistant-mcp-host-blocked',
]);

export type McpServer = z.infer<typeof mcpServerSchema>;
export const mcpServerSchema = z.object({
  ...mcpServerFieldsSchema.shape,
  id: z.string(),
  version: z.number(),
  hasSecret: z.boolean(),
  failure: z
    .object({ code: mcpFailureCodeSchema, message: z.string(), count: z.number(), at: z.string() })
    .nullable()
    .describe('`null` once a request has succeeded again. `count` is how many failed in a row.'),
  syncedAt: z.string().nullable(),
  updatedAt: z.string(),
});

/** A `secret` that is left out stays, and an empty one is cleared. */
type GivenFields = Partial<McpServerFields> & { secret?: string };

export type NewMcpServer = { id: string } & GivenFields &
  Pick<McpServerFields, 'displayName' | 'url'>;

/** A field that is left out stays as it is. */
export type McpServerChange = GivenFields & SaveGuard;

export type McpServerTest = z.infer<typeof mcpServerTestSchema>;
export const mcpServerTestSchema = z.object({
  ok: z.boolean(),
  code: mcpFailureCodeSchema.nullable(),
  message: z.string().nullable(),
  toolCount: z.number(),
});

export type McpTool = z.infer<typeof mcpToolSchema>;
export const mcpToolSchema = z.object({
  remoteName: z.string(),
  toolId: z.string(),
  description: z.string().describe("The server's own words."),
  descriptionOverride: z.string().nullable(),
  inputSchema: z
    .record(z.string(), z.unknown())
    .nullable()
    .describe('`null` if it was too large to keep.'),
  isEnabled: z.boolean(),
  effect: z.enum(['read-only', 'mutation']),
  status: z.enum(['available', 'schema-changed', 'missing']),
  problem: z.string().optional().describe('Why it cannot be enabled.'),
  version: z.number(),
});

export type McpToolChange = Pick<McpTool, 'isEnabled' | 'effect'> & {
  descriptionOverride?: string | null;
} & SaveGuard;

export type McpConnection = z.infer<typeof mcpConnectionSchema>;
export const mcpConnectionSchema = z.object({
  serverId: z.string(),
  displayName: z.string(),
  status: z.enum(['not-connected', 'connected', 'needs-authorization']),
  allowBackgroundUse: z.boolean().describe("Lets agents use a person's connection in runs."),
  scope: z.string().nullable(),
  missingScope: z
    .string()
    .nullable()
    .describe('What the server has asked for since. Authorizing again adds it.'),
  connectedAt: z.string().nullable(),
});

export interface McpAuthorizationRequest {
  /** A page of the application. It gets `flowId`, and `completionCode` or `error`, in its fragment. */
  returnUrl?: string;
}

export type McpAuthorization = z.infer<typeof mcpAuthorizationSchema>;
export const mcpAuthorizationSchema = z.object({
  flowId: z.string(),
  authorizationUrl: z.string().describe("Where to send the person's browser."),
});

export type McpCompletion = z.infer<typeof mcpCompletionSchema>;
export const mcpCompletionSchema = z.object({
  flowId: z.string(),
  completionCode: z.string(),
});

export type McpConnectionChange = Pick<McpConnection, 'allowBackgroundUse'>;
