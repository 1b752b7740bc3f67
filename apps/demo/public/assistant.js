import { currentToken } from './session.js';

/** The widget, told which project the person is looking at. */
export function createAssistant({ id, name }) {
  const chat = document.createElement('nest-assistant-chat');
  // The widget remembers the open chat by its id, so each project goes on with its own.
  chat.id = `chat-${id}`;
  chat.setAttribute('agent-id', 'assistant');
  chat.setAttribute('sign-in-url', '/');
  chat.options = { baseUrl: '/api/assistant', token: currentToken };
  chat.pageContext = () => ({
    route: location.pathname + location.search,
    title: name,
    entities: [{ type: 'project', id, label: name }],
  });
  chat.suggestions = [
    'Tell me about this project',
    'Add a note: kick-off is on Monday',
    'Ask Triage about this project',
  ];
  return chat;
}
