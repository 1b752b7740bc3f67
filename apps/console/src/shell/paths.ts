import { generatePath } from 'react-router';

export const CHAT_ROUTE = '/chats/:conversationId';

export function chatPath(conversationId: string): string {
  return generatePath(CHAT_ROUTE, { conversationId });
}
