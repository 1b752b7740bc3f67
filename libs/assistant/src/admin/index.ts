export type { AdminAgent, AgentStateView, ApplicationContext } from '../core/wire.js';
export { AgentConfiguration } from './agent-configuration.service.js';
