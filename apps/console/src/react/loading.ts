import type { UseQueryResult } from '@tanstack/react-query';
import { AssistantClientError } from 'nest-assistant/client';
import type { Loading } from './public-types';

export function loadingOf(query: Pick<UseQueryResult, 'isPending' | 'error' | 'refetch'>): Loading {
  return { isLoading: query.isPending, error: query.error, reload: () => void query.refetch() };
}

/** The server no longer shows this to the person, so what it gave earlier must leave the screen. */
export function isDenied(error: unknown): boolean {
  return error instanceof AssistantClientError && (error.status === 403 || error.status === 404);
}
