import { useChatStore } from '../chat/state/chat-context';
import { useIsLive } from '../chat/state/live-updates';
import { useStatus } from '../shell/use-status';
import { isDenied, loadingOf } from './loading';
import type { Assistant } from './public-types';

export function useAssistant(): Assistant {
  const { client } = useChatStore();
  const query = useStatus();
  const status = isDenied(query.error) ? undefined : query.data;
  return { ...loadingOf(query), client, status, isLive: useIsLive() };
}
