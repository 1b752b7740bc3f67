import type { QueryClient } from '@tanstack/react-query';
import type { AssistantClientOptions } from 'nest-assistant/client';
import { type ReactNode, useEffect, useRef } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { keyOfPerson } from '../chat/state/chat-store';
import { LiveUpdates } from '../chat/state/live-updates';
import { refetch } from '../chat/state/query-client';
import { useStatus } from '../shell/use-status';
import { isDenied } from './loading';

interface Props {
  options: AssistantClientOptions;
  children: ReactNode;
}

/** What was read for one person, and their socket, are not for whoever is there after them. */
export function ForPerson({ options, children }: Props) {
  const { queries } = useChatStore();
  const { data, error } = useStatus();

  const credentials = [options.token, options.activeDivisionId].map(comparable).join();
  useOnChange(credentials, () => void readAgain(queries));

  const person = data?.enabled && !isDenied(error) ? keyOfPerson(data.actor) : null;
  useOnChange(person, (before) => {
    if (before)
      void queries.resetQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'status' });
  });
  return <LiveUpdates person={person}>{children}</LiveUpdates>;
}

/**
 * A session that merely lapses keeps what is on the screen. New credentials that get no status, as
 * after a sign-out, may be anyone's, so the last person is forgotten.
 */
async function readAgain(queries: QueryClient): Promise<void> {
  await refetch(queries, []);
  const status = { queryKey: ['status'] };
  if (queries.getQueryState(status.queryKey)?.error) await queries.resetQueries(status);
}

function useOnChange<Value>(value: Value, react: (before: Value) => void): void {
  const seen = useRef(value);
  useEffect(() => {
    if (seen.current !== value) react(seen.current);
    seen.current = value;
  });
}

/** A function may be new with every render, and says nothing of who it is for. */
function comparable(credential: unknown): string {
  return typeof credential === 'string' ? credential : typeof credential;
}
