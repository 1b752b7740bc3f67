import { keepPreviousData } from '@tanstack/react-query';
import type { RunTool, RunToolsDraft } from 'nest-assistant/client';
import { Notice } from '../../ui/error-notice';
import { Section } from '../parts/layout';
import { useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';
import { useSettled } from './use-settled';

const TONES = { always: 'success', sometimes: undefined, never: 'attention' };

/** The selected tools, grouped by why a run gets them or does not. The server works that out. */
export function RunTools({ agentId, draft }: { agentId: string; draft: RunToolsDraft }) {
  const texts = useAdminTexts().runTools;
  const settled = useSettled(draft);
  const { data: tools, isError } = useAdminQuery(
    ['run-tools', agentId, settled],
    ({ admin }, options) => admin.previewRunTools(agentId, settled, options),
    { placeholderData: keepPreviousData },
  );
  return (
    <Section title={texts.title}>
      {isError ? <p className="area-note">{texts.unknown}</p> : tools && <Groups tools={tools} />}
    </Section>
  );
}

function Groups({ tools }: { tools: RunTool[] }) {
  const texts = useAdminTexts().runTools;
  if (tools.length === 0) return <p className="area-note">{texts.noneSelected}</p>;
  const groups = new Map(tools.map(({ reason, offered }) => [reason, offered]));
  const namesFor = (wanted: RunTool['reason']) =>
    tools.filter(({ reason }) => reason === wanted).map(({ id, displayName }) => displayName ?? id);
  return (
    <>
      {tools.every(({ offered }) => offered === 'never') && <Notice>{texts.noneOffered}</Notice>}
      <ul className="area-list">
        {[...groups].map(([reason, offered]) => (
          <li key={reason} className="area-item">
            <p>
              <span className="badge" data-tone={TONES[offered]}>
                {texts.offered[offered]}
              </span>{' '}
              {namesFor(reason).join(', ')}
            </p>
            <p className="area-note">{texts.reasons[reason]}</p>
          </li>
        ))}
      </ul>
    </>
  );
}
