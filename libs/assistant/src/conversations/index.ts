// Chats and threads with their messages and questions, who may reach them, and with whose rights an agent acts there.
export { found, idOfSeed, subjectOf, threadIdOf, type ThreadSeed } from './conversation.js';
export { ConversationsModule } from './conversations.module.js';
export {
  expectWithinLimit,
  type FilesToSend,
  inTranscript,
  toPlainMessage,
  toPlainParts,
  toQuestion,
} from './messages.js';
export {
  countErasure,
  eraseAnswers,
  eraseMemories,
  FIRST_TEXT,
  isWrittenFor,
  replaceText,
} from './store/conversation-records.js';
export { ConversationsRepository, WITH_FILES } from './store/conversations.repository.js';
export {
  type HistoryMessage,
  IS_CURRENT,
  IS_IN_TRANSCRIPT,
  MessagesRepository,
  type MessageWindow,
  type Replaced,
} from './store/messages.repository.js';
export { QuestionsRepository } from './store/questions.repository.js';
export {
  eraseSummaries,
  rewound,
  SummariesRepository,
  type Summary,
} from './store/summaries.repository.js';
export {
  ConversationEntity,
  CONVERSATIONS_VIEW,
  type MessageContent,
  MessageEntity,
  MESSAGES_VIEW,
  type NewQuestion,
  QuestionEntity,
  type StoredFilePart,
  type StoredPart,
  type TurnKind,
} from './store/tables.js';
export { memoryTool } from './store/working-memory.service.js';
export { ConversationAccess, type Membership } from './threads/conversation-access.service.js';
export {
  handOffToolId,
  Mandates,
  MAX_HAND_OFF_DEPTH,
  FORGET_TOOL_ID,
  KNOWLEDGE_TOOL_ID,
  READ_FILE_TOOL_ID,
  REMEMBER_TOOL_ID,
  SEARCH_TOOL_ID,
} from './threads/mandates.service.js';
export { Viewer, ViewerRelay } from './threads/viewer.js';
