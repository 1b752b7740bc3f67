export { type AgentDefinition, defineAgent, textFile } from './agent-definition.js';
