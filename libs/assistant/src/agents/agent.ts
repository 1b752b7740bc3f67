import type { Autonomy } from '../tools/catalog/tool-offers.service.js';

/** What is recorded of an agent, so its shape is a stored format. */
export interface AgentSettings {
  displayName: string;
  description: string | null;
  instructions: string;
  chatProfile: string;
  toolSelectors: string[];
  autonomy: Autonomy;
  requiredPolicy: string | null;
}

export interface CodeAgent {
  id: string;
  codeVersion: number;
  settings: AgentSettings;
}

export interface Agent extends AgentSettings {
  id: string;
  /** Of its record, which rises with each change. */
  version: number;
  instructionsHash: string;
}
