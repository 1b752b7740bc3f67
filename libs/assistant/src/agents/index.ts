// Agents' definitions, states and instructions, and their administration.
export { AgentChoices } from './admin/agent-choices.service.js';
export { AgentConfiguration } from './admin/agent-configuration.service.js';
export {
  agentChangeSchema,
  deletionSchema,
  MAX_CRON_CHARS,
  MAX_SCHEDULES,
} from './admin/agent-input.schema.js';
export { AgentRecords } from './admin/agent-records.service.js';
export { PolicyChoices } from './admin/policy-choices.service.js';
export {
  type AgentDefinition,
  defineAgent,
  type EventDefinition,
  type RunOptions,
  type ScheduleTriggerSettings,
  type SubjectLike,
  textFile,
  type TextFile,
  type Trigger,
  type TriggerSettings,
  type WebhookSettings,
} from './agent-definition.js';
export { MAX_INSTRUCTION_CHARS } from './agent-definition.schema.js';
export {
  type Agent,
  type CodeAgent,
  NO_INSTRUCTIONS,
  refusalByState,
  settingsOf,
} from './agent.js';
export { AgentsModule } from './agents.module.js';
export { Agents } from './agents.service.js';
export { ChatProfiles } from './chat-profiles.service.js';
export { CodeAgents } from './code-agents.service.js';
export { LiveConfiguration } from './configuration/live-configuration.service.js';
export { InstructionComposer, type Instructions } from './instruction-composer.service.js';
export {
  ceilingSchema,
  DEFAULT_CONSULTATION_LIMITS,
  type GivenCeiling,
  type GivenConsultation,
  routesSchema,
} from './run/consultation-definition.js';
export { DEFAULT_RUN } from './run/run-settings.js';
export { includesType, worksOn } from './run/works-on.js';
export { AgentsRepository } from './store/agents.repository.js';
export { NEXT_STAMP, RAISE_STAMP } from './store/configuration.repository.js';
export {
  INITIAL_PREFERENCES,
  PreferencesRepository,
  type VersionedPreferences,
} from './store/preferences.repository.js';
export { AgentEntity, AGENTS_VIEW } from './store/tables.js';
