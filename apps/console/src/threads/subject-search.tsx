import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Box, ChevronRight, Search, SearchX } from 'lucide-react';
import type { SubjectTypeSummary, WorkSummary } from 'nest-assistant/client';
import { useState } from 'react';
import { Link } from 'react-router';
import { useChatStore } from '../chat/state/chat-context';
import { subjectNameOf } from '../i18n/subject-name';
import { useTexts } from '../i18n/texts';
import { useWorkPollMs, WORK } from '../shell/agent-work';
import { subjectPath } from '../shell/paths';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { useSearchField } from '../ui/use-search-field';
import { HaltBadge } from './halt-badge';
import { RunBadge } from './run-badge';
import { useThreadTexts } from './texts';

/** The server gives no more than these. */
const MAX_MATCHES = 20;

export function SubjectSearch({ type }: { type: SubjectTypeSummary }) {
  const texts = useThreadTexts().finder;
  const shared = useTexts();
  const { client } = useChatStore();
  const [typed, setTyped] = useState('');
  const { search, problem } = useSearchField(typed);
  const query = useQuery({
    queryKey: ['subject-search', type.id, search],
    queryFn: ({ signal }) => client.subjects.search(type.id, search, { signal }),
    placeholderData: keepPreviousData,
  });
  const matches = query.data ?? [];
  const ids = matches.map(({ id }) => id);
  const { data: summaries } = useQuery({
    queryKey: [WORK, 'summaries', type.id, ids],
    queryFn: ({ signal }) => client.subjects.summarize(type.id, ids, { signal }),
    enabled: ids.length > 0,
    placeholderData: keepPreviousData,
    refetchInterval: useWorkPollMs(),
  });

  return (
    <>
      <div className="subject-search">
        <Search />
        <input
          className="input"
          type="search"
          dir="auto"
          aria-label={texts.search}
          placeholder={texts.search}
          aria-invalid={problem !== undefined}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </div>
      {problem && (
        <p className="area-note" role="alert">
          {problem}
        </p>
      )}
      <LoadState query={query} />
      {matches.length > 0 && (
        <ul className="area-list" aria-label={type.plural}>
          {matches.map(({ id, displayName }) => (
            <li key={id} className="subject-match">
              <Link to={subjectPath(type.id, id)} state={displayName}>
                <Box />
                <strong>
                  <bdi>
                    {subjectNameOf(
                      { subjectType: type.id, subjectId: id, subjectDisplayName: displayName },
                      shared,
                    )}
                  </bdi>
                </strong>
                <Activity summary={summaries?.find(({ subjectId }) => subjectId === id)} />
                <ChevronRight />
              </Link>
            </li>
          ))}
        </ul>
      )}
      {matches.length >= MAX_MATCHES && <p className="area-note">{texts.narrow}</p>}
      {query.isSuccess && matches.length === 0 && (
        <Placeholder
          icon={SearchX}
          title={search ? texts.noMatchTitle : texts.noneTitle}
          text={search ? texts.noMatchText(search) : texts.noneText}
        />
      )}
    </>
  );
}

function Activity({ summary }: { summary: WorkSummary | undefined }) {
  const texts = useThreadTexts();
  if (!summary) return null;
  const { runActive, isPaused, decidable, openProposals } = summary;
  return (
    <>
      {runActive && (isPaused ? <HaltBadge halt="paused" /> : <RunBadge status="running" />)}
      {decidable > 0 && (
        <span className="badge" data-tone="attention">
          {texts.finder.toDecide(decidable)}
        </span>
      )}
      {decidable === 0 && openProposals > 0 && (
        <span className="badge">{texts.subject.openProposals(openProposals)}</span>
      )}
    </>
  );
}
