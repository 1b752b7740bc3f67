export type { AdminAgent, AgentChange, NewAgent } from '../core/wire.js';
export { AgentConfiguration } from './agent-configuration.service.js';
