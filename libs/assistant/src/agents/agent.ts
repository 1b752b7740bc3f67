import { sha256, withoutUndefined } from '../platform/index.js';
import { type Autonomy, MCP_CLIENT_ID } from '../tools/index.js';
import type {
  AgentFields,
  AgentState,
  InstructionsRecord,
  RefusalCode,
  RunSettings,
} from '../wire.js';
import type { CodeConsultation, GivenCeiling } from './run/consultation-definition.js';

/** What an administrator may set. */
export type AgentSettings = Omit<AgentFields, 'isEnabled'>;

/**
 * A stored format. An override's `run` holds only what differs from the code's, and is left out if
 * nothing does. In any other record one that is left out is `null`.
 */
export interface StoredSettings extends Omit<AgentSettings, 'run' | 'mcpServerIds'> {
  mcpServerIds?: string[];
  run?: Partial<RunSettings> | null;
}

/** Adds what only the code may say. */
export interface CodeSettings extends AgentSettings {
  allowQuestions: boolean;
  /** On unless it is `false`. */
  summarize?: boolean;
  plans?: boolean;
  knowledge?: string[];
  memory?: boolean;
}

export interface CodeAgent {
  id: string;
  codeVersion: number;
  settings: CodeSettings;
  /** As the host wrote them. They hold functions and secrets, so they are never recorded. */
  triggers: readonly unknown[];
  consultations: readonly CodeConsultation[];
  consultableAsData?: GivenCeiling;
}

/** Tells an agent from a deleted one that had its id. */
export interface Lineage {
  id: string;
  firstVersion: number;
}

export interface Agent extends CodeSettings, Lineage {
  /** The stored version, which rises with each change. */
  version: number;
  instructionsHash: string;
  state: AgentState;
  /** Several, where this node's code, the recorded code and an administrator name different ones. */
  requiredPolicies: string[];
  viewPolicies: string[];
  runPolicies: string[];
}

export function refusalByState(agent: Agent | undefined): RefusalCode | undefined {
  if (agent === undefined) return 'assistant-agent-not-found';
  if (agent.state === 'stopped') return 'assistant-agent-stopped';
  return agent.state === 'off' ? 'assistant-agent-disabled' : undefined;
}

/** `base` with the changes, and without any field that is not a setting. `null` clears an optional one. */
export function settingsOf(
  base: AgentSettings,
  changes: Partial<AgentSettings> = {},
): AgentSettings {
  const all = { ...base, ...withoutUndefined(changes) };
  return {
    displayName: all.displayName,
    description: all.description,
    instructions: all.instructions,
    chatProfile: all.chatProfile,
    toolSelectors: [...all.toolSelectors],
    mcpServerIds: [...new Set(all.mcpServerIds)],
    autonomy: all.autonomy,
    requiredPolicy: all.requiredPolicy,
    run: all.run,
    ...withoutUndefined({
      canChat: all.canChat ?? undefined,
      suggestions: all.suggestions,
      pageActions: all.pageActions,
    }),
  };
}

/** What stands in for the agent when an MCP client calls. It has no record, and is never stopped. */
export function mcpClientAgent(autonomy: Autonomy): Agent {
  return {
    id: MCP_CLIENT_ID,
    version: 1,
    firstVersion: 1,
    displayName: 'MCP client',
    description: null,
    instructions: '',
    instructionsHash: sha256(''),
    chatProfile: 'default',
    toolSelectors: [],
    mcpServerIds: [],
    autonomy,
    allowQuestions: false,
    run: null,
    state: 'active',
    requiredPolicy: null,
    requiredPolicies: [],
    viewPolicies: [],
    runPolicies: [],
  };
}

const NO_LAYER = { version: 0, hash: sha256('') };

export const NO_INSTRUCTIONS: InstructionsRecord = {
  hash: NO_LAYER.hash,
  layers: { rules: NO_LAYER, application: NO_LAYER, agent: NO_LAYER, style: NO_LAYER },
};
