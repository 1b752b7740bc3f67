import { useQuery } from '@tanstack/react-query';
import { NotebookPen } from 'lucide-react';
import { Markdown } from '../../chat/markdown';
import { useChatStore } from '../../chat/state/chat-context';
import { useWorkPollMs, WORK } from '../../shell/agent-work';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { TimeAgo } from '../../ui/time-ago';
import { useThreadTexts } from '../texts';
import { useThread } from '../thread-context';
import { TabPanel } from './tab-panel';

export function MemoryTab() {
  const texts = useThreadTexts();
  const { client } = useChatStore();
  const { id } = useThread();
  const query = useQuery({
    queryKey: [WORK, 'memory', id],
    queryFn: ({ signal }) => client.threads.memory(id, { signal }),
    refetchInterval: useWorkPollMs(),
  });
  const { memory, updatedAt } = query.data ?? {};
  return (
    <TabPanel label={texts.tabs.memory}>
      <LoadState query={query} />
      {memory && (
        <div className="area-list area-item">
          <p className="area-facts">
            <span>{texts.memory.title}</span>
            {updatedAt && <TimeAgo at={updatedAt} />}
          </p>
          <Markdown text={memory} />
        </div>
      )}
      {memory === '' && (
        <Placeholder
          icon={NotebookPen}
          title={texts.memory.emptyTitle}
          text={texts.memory.emptyText}
        />
      )}
    </TabPanel>
  );
}
