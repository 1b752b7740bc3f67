import type { PageQuery } from './page.js';

export interface ApplicationContext {
  text: string;
  /** 0 while nobody has saved one, and the text is the code's default. */
  version: number;
  hash: string;
  updatedAt: string | null;
  updatedBy: string | null;
}

export interface ContextChange {
  text: string;
  expectedVersion: number;
}

export interface AdminTool {
  id: string;
  source: 'local' | (string & {});
  effect: 'read-only' | 'mutation';
  description: string;
  /** Why a provider cannot be given the tool. */
  problem?: string;
}

export type AgentState = 'active' | 'paused' | 'off' | 'stopped';

export interface AgentStateView {
  state: AgentState;
  /** Whether releasing the kill switch leaves the agent off. */
  offBeforeStop: boolean;
}

/** What an administrator can set. */
export interface AgentFields {
  displayName: string;
  description: string | null;
  instructions: string;
  chatProfile: string;
  toolSelectors: string[];
  mcpServerIds: string[];
  requiredPolicy: string | null;
  autonomy: 'observe' | 'propose' | 'execute';
  isEnabled: boolean;
  run: null;
}

export interface AdminAgent extends AgentFields, AgentStateView {
  id: string;
  version: number;
  codeVersion: number | null;
  source: 'code' | 'admin';
  isOverridden: boolean;
  /** The code has changed since the override was saved. */
  hasCodeChanged: boolean;
  instructionsHash: string;
  /** Why nobody can use the agent on the node that answers. */
  problem?: string;
}

export type NewAgent = { id: string } & Partial<AgentFields> &
  Pick<AgentFields, 'displayName' | 'instructions' | 'toolSelectors'>;

/** A field that is left out stays as it is. */
export type AgentChange = Partial<AgentFields> & { expectedVersion: number };

export interface AgentVersion extends AgentFields {
  version: number;
  /** `recorded` is a deploy. */
  change: 'recorded' | 'created' | 'changed' | 'reset' | 'deleted';
  instructionsHash: string;
  updatedAt: string;
  updatedBy: string | null;
}

/** Each is a date or an ISO 8601 time, and both ends are included. */
export interface PeriodQuery {
  from?: string;
  to?: string;
}

export interface AuditQuery extends PeriodQuery, PageQuery {
  type?: string;
  agentId?: string;
  actorId?: string;
}

export interface DailyUsage {
  day: string;
  agentId: string;
  turns: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
  cost: number;
}
