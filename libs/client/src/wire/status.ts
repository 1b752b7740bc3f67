export interface AgentSummary {
  id: string;
  version: number;
  displayName: string;
  description: string | null;
  /** Whether it has a tool that changes something. */
  canMutate: boolean;
  /** Of an agent that works in the background: subject types, or `*` for every object. */
  worksOn?: string[];
}

export type AssistantStatus =
  | { enabled: false; agents: [] }
  | {
      enabled: true;
      /** Who is asking. */
      actor: { id: string; tenantId: string | null };
      agents: AgentSummary[];
      limits: { maxMessageChars: number; maxToolCallsPerTurn: number };
      canAdminister: boolean;
      hubPath: string;
      /** For `PushManager.subscribe`, when the host has set up Web Push. */
      pushPublicKey?: string;
    };
