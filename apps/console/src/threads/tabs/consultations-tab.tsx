import { MessagesSquare } from 'lucide-react';
import type { Consultation } from 'nest-assistant/client';
import { useChatStore } from '../../chat/state/chat-context';
import { useAgent } from '../../shell/use-status';
import { useWorkPages } from '../../shell/use-work-pages';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { ShowMore } from '../../ui/show-more';
import { useThreadTexts } from '../texts';
import { useThread } from '../thread-context';
import { TabPanel } from './tab-panel';
import { UsageFacts } from './usage-facts';

const tones: Record<Consultation['outcome'], string | undefined> = {
  running: 'working',
  answered: 'success',
  'budget-exhausted': 'danger',
  'timed-out': 'danger',
  cancelled: undefined,
  failed: 'danger',
};

export function ConsultationsTab() {
  const { tabs, consultations: texts } = useThreadTexts();
  const { client } = useChatStore();
  const { id } = useThread();
  const { items = [], query } = useWorkPages(
    ['consultations', id],
    (page, options) => client.threads.consultations(id, page, options),
    (consultation) => consultation.id,
  );
  return (
    <TabPanel label={tabs.consultations}>
      <LoadState query={query} />
      {items.length > 0 && (
        <>
          <p className="area-note">{texts.intro}</p>
          <ul className="area-list">
            {items.map((consultation) => (
              <ConsultationItem key={consultation.id} consultation={consultation} />
            ))}
          </ul>
        </>
      )}
      {query.isSuccess && items.length === 0 && (
        <Placeholder icon={MessagesSquare} title={texts.emptyTitle} text={texts.emptyText} />
      )}
      <ShowMore query={query} />
    </TabPanel>
  );
}

function ConsultationItem({ consultation }: { consultation: Consultation }) {
  const texts = useThreadTexts().consultations;
  const { askingAgentId, askerName, outcome } = consultation;
  return (
    <li className="area-item">
      <div className="area-item-head">
        <h2>{texts.askedBy(useAgent(askingAgentId).displayName, askerName)}</h2>
        <span className="badge" data-tone={tones[outcome]}>
          {texts.outcomes[outcome]}
        </span>
      </div>
      <UsageFacts of={consultation} />
    </li>
  );
}
