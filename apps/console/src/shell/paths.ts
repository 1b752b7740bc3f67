import type { ThreadKey } from 'nest-assistant/client';
import { generatePath } from 'react-router';

export const CHAT_ROUTE = '/chats/:conversationId';

export function chatPath(conversationId: string, messageId?: string): string {
  const query = messageId ? `?message=${encodeURIComponent(messageId)}` : '';
  return generatePath(CHAT_ROUTE, { conversationId }) + query;
}

export function subjectTypePath(type: string): string {
  return `/threads/${encodeURIComponent(type)}`;
}

export function subjectPath(type: string, id: string): string {
  return `${subjectTypePath(type)}/${encodeURIComponent(id)}`;
}

export function threadPath({ subjectType, subjectId, agentId }: ThreadKey): string {
  return `${subjectPath(subjectType, subjectId)}/${encodeURIComponent(agentId)}`;
}
