import { useChatStore } from '../chat/state/chat-context';
import { useIsLive } from '../chat/state/live-updates';
import { useStatus } from '../shell/use-status';
import { loadingOf } from './loading';
import type { Assistant } from './public-types';

export function useAssistant(): Assistant {
  const { client } = useChatStore();
  const query = useStatus();
  return { ...loadingOf(query), client, status: query.data, isLive: useIsLive() };
}
