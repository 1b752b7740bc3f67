import { useQuery } from '@tanstack/react-query';
import type { ReplayCase, ReplayOutcome } from 'nest-assistant/client';
import { useState } from 'react';
import { Preview } from '../../chat/preview';
import { useChatStore } from '../../chat/state/chat-context';
import { sentenceFor } from '../../i18n/errors';
import { useTexts } from '../../i18n/texts';
import { CalmNotice } from '../../ui/calm-notice';
import { LoadState } from '../../ui/load-state';
import { Fold } from '../parts/fold';
import { PAGE_SIZE, Pager } from '../parts/layout';
import { useToolName } from '../queries';
import { useAdminTexts } from '../texts';

const POLL_MS = 1000;

/** What needs a look comes first. */
const TONES = {
  repeated: 'danger',
  lost: 'danger',
  changed: 'attention',
  inconclusive: undefined,
  avoided: 'success',
  kept: 'success',
} satisfies Record<ReplayOutcome, unknown>;
const OUTCOMES = Object.keys(TONES) as ReplayOutcome[];

export function ReplayReport({ agentId, replayId }: { agentId: string; replayId: string }) {
  const texts = useAdminTexts().replay;
  const { locale } = useTexts();
  const { client } = useChatStore();
  // Apart from the administration's other queries, because reading its cases is audited.
  const query = useQuery({
    queryKey: ['replay', replayId],
    queryFn: async ({ signal }) => {
      const all = await client.admin.feedback.replays(agentId, { signal });
      const underWay = all.find(({ id, status }) => id === replayId && status !== 'completed');
      return underWay
        ? { ...underWay, cases: [] }
        : client.admin.feedback.getReplay(agentId, replayId, { signal });
    },
    staleTime: Infinity,
    refetchInterval: ({ state }) => state.data?.status !== 'completed' && POLL_MS,
  });
  const nameOfTool = useToolName();
  const [page, setPage] = useState(1);
  if (query.data === undefined) return <LoadState query={query} />;
  const { done, total, counts, usage, cases } = query.data;
  if (total === 0) return <CalmNotice>{texts.noCases}</CalmNotice>;

  const judged = OUTCOMES.flatMap((outcome) =>
    cases.filter((each) => each.outcome === outcome).map((each) => ({ ...each, outcome })),
  );
  return (
    <>
      <LoadState query={query} />
      <progress
        className="admin-progress"
        aria-label={texts.progress(done, total)}
        value={done}
        max={total}
      />
      <p className="area-facts" role="status">
        <span>{texts.progress(done, total)}</span>
        <span>{texts.tokens((usage.inputTokens + usage.outputTokens).toLocaleString(locale))}</span>
      </p>
      <dl className="admin-figures">
        {OUTCOMES.map((outcome) => (
          <div key={outcome} data-tone={counts[outcome] > 0 ? TONES[outcome] : undefined}>
            <dt>{texts.outcome[outcome]}</dt>
            <dd>{counts[outcome]}</dd>
          </div>
        ))}
      </dl>
      {judged.length > 0 && (
        <ul className="area-list">
          {judged.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((each) => (
            <CaseItem key={each.approvalId} judged={each} name={nameOfTool(each.toolId)} />
          ))}
        </ul>
      )}
      <Pager page={page} total={judged.length} onChange={setPage} />
    </>
  );
}

function CaseItem({
  judged,
  name,
}: {
  judged: ReplayCase & { outcome: ReplayOutcome };
  name: string;
}) {
  const texts = useAdminTexts().replay;
  const { errors } = useTexts();
  const { outcome, reasonCode, argumentsPreview, changedArguments } = judged;
  const reason =
    new Map(Object.entries(texts.reasons)).get(reasonCode ?? '') ?? sentenceFor(errors, reasonCode);
  return (
    <Fold
      title={name}
      facts={
        <span className="badge" data-tone={TONES[outcome]}>
          {texts.outcome[outcome]}
        </span>
      }
    >
      {() => (
        <>
          <p>{reason ?? texts.meaning[outcome]}</p>
          {changedArguments && changedArguments.length > 0 && (
            <p>{texts.otherValues(changedArguments.join(', '))}</p>
          )}
          {argumentsPreview && <Preview label={texts.proposed} json={argumentsPreview} />}
        </>
      )}
    </Fold>
  );
}
