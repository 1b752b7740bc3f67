// A person's turns in a chat or a thread, over HTTP or a channel of the host.
export {
  type ApplicationMessage,
  ConversationMessages,
} from './channels/conversation-messages.service.js';
export { type ChannelTurn, ConversationTurns } from './channels/conversation-turns.service.js';
export { escapeMarkdown } from './channels/escape-markdown.js';
export { Proposals } from './channels/proposals.service.js';
export { ChatDecisions } from './chat-decisions.service.js';
export { ChatMessages, type NewMessage, type Retry } from './chat-messages.service.js';
export { AnswerDto } from './chat.dto.js';
export { ChatModule } from './chat.module.js';
export { Chats } from './chats.service.js';
export { EventStream, STREAM_HEADERS, TURN_STREAM } from './event-stream.js';
export { PageAnswers } from './page-answers.service.js';
