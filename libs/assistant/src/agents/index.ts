export { type AgentDefinition, defineAgent, textFile, type TextFile } from './agent-definition.js';
