export { ScriptedModel, type ScriptedReply, type ScriptedRequest } from './scripted-model.js';
export {
  createTestAssistant,
  type TestAssistant,
  type TestAssistantOptions,
} from './test-assistant.js';
