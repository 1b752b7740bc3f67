import { useMutation, useQuery, type UseQueryOptions } from '@tanstack/react-query';
import type { AssistantClient, RequestOptions } from 'nest-assistant/client';
import { useChatStore } from '../chat/state/chat-context';
import { codeOf } from '../ui/error-notice';

export const ADMIN = 'admin';

export function useAdminQuery<Data>(
  key: unknown[],
  load: (client: AssistantClient, options: RequestOptions) => Promise<Data>,
  settings: Pick<UseQueryOptions<Data>, 'refetchInterval' | 'placeholderData'> = {},
) {
  const { client } = useChatStore();
  return useQuery({
    queryKey: [ADMIN, ...key],
    queryFn: ({ signal }) => load(client, { signal }),
    ...settings,
  });
}

/** Whether it works or not, what is shown is read again before it settles: a refusal often means that it has changed. */
export function useAdminAction<Result, Input = void>(
  act: (client: AssistantClient, input: Input) => Promise<Result>,
) {
  const { client, queries } = useChatStore();
  return useMutation({
    mutationFn: (input: Input) => act(client, input),
    onSettled: async (_result, error) => {
      void queries.invalidateQueries({ queryKey: ['status'] });
      if (codeOf(error) !== 'assistant-unreachable')
        await queries.invalidateQueries({ queryKey: [ADMIN] });
    },
  });
}

export const useAgents = () =>
  useAdminQuery(['agents'], ({ admin }, options) => admin.agents(options));
export const useTools = () =>
  useAdminQuery(['tools'], ({ admin }, options) => admin.tools(options));
export const useChoices = () =>
  useAdminQuery(['choices'], ({ admin }, options) => admin.choices(options));
export const useServers = () =>
  useAdminQuery(['servers'], ({ admin }, options) => admin.mcpServers.list(options));

/** A tool that is gone, or that no agent can select, keeps its id. */
export function useToolName(): (toolId: string) => string {
  const tools = useTools().data;
  return (toolId) => tools?.find(({ id }) => id === toolId)?.displayName ?? toolId;
}
