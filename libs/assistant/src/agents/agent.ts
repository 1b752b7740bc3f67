import type { AgentState } from '../core/wire.js';
import type { Autonomy } from '../tools/catalog/tool-offers.service.js';

/** What an administrator may set. It is recorded, so its shape is a stored format. */
export interface AgentSettings {
  displayName: string;
  description: string | null;
  instructions: string;
  chatProfile: string;
  toolSelectors: string[];
  autonomy: Autonomy;
  requiredPolicy: string | null;
}

/** Adds what only the code may say. */
export interface CodeSettings extends AgentSettings {
  allowQuestions: boolean;
}

export interface CodeAgent {
  id: string;
  codeVersion: number;
  settings: CodeSettings;
}

export interface Agent extends CodeSettings {
  id: string;
  /** Of its record, which rises with each change. */
  version: number;
  instructionsHash: string;
  state: AgentState;
  /** Two, when a deploy has brought a policy beneath one that an administrator had added. */
  requiredPolicies: string[];
}
