import type { Role } from 'nest-assistant/client';
import { createContext, use } from 'react';
import type { FollowUp } from '../inbox/proposal/use-follow-up';

interface OpenThread {
  id: string;
  role: Role;
  canStart: boolean;
  maxMessageChars: number;
  followUp: FollowUp;
}

export const ThreadContext = createContext<OpenThread | null>(null);

export function useThread(): OpenThread {
  const thread = use(ThreadContext);
  if (!thread) throw new Error("A thread's tabs need its page around them.");
  return thread;
}
