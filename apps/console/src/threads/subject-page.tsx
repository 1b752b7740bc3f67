import { ArrowUpRight, BotOff } from 'lucide-react';
import { Link, useParams } from 'react-router';
import { safeLink } from '../chat/safe-link';
import { useTexts } from '../i18n/texts';
import { useOpenProposals } from '../react/use-open-proposals';
import { subjectTypePath } from '../shell/paths';
import { AreaHeader } from '../ui/area-header';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { AgentWorkItem } from './agent-work-item';
import { FailedPage } from './failed-page';
import { STANDING_POLL_MS, useSubjectName, useSubjectTypes } from './queries';
import { useThreadTexts } from './texts';

export function SubjectPage({ maxMessageChars }: { maxMessageChars: number }) {
  const texts = useTexts();
  const own = useThreadTexts().subject;
  const { subjectType = '', subjectId = '' } = useParams();
  const type = useSubjectTypes().data?.find(({ id }) => id === subjectType);
  const work = useOpenProposals(subjectType, subjectId, { pollMs: STANDING_POLL_MS });
  const { role, error, reload } = work;
  const name = useSubjectName(
    subjectType,
    subjectId,
    work.agents.find(({ conversationId }) => conversationId)?.conversationId,
  );
  if (error && !role) return <FailedPage error={error} onRetry={reload} />;

  const address = safeLink(
    type?.link?.replaceAll('{id}', encodeURIComponent(subjectId)),
    location.origin,
  );
  return (
    <>
      <AreaHeader
        title={name}
        trail={[
          <Link key="threads" to={subjectTypePath(subjectType)}>
            {texts.navigation.threads}
          </Link>,
        ]}
        actions={
          address && (
            <a className="button small" href={address} target="_blank" rel="noopener noreferrer">
              <span className="subject-link-text">{own.inApplication}</span>
              <ArrowUpRight />
            </a>
          )
        }
      />
      <div className="area-scroll">
        <div className="area-column">
          <LoadState query={{ isPending: work.isLoading, error, refetch: reload }} />
          {role && work.agents.length > 0 && (
            <>
              <p className="area-note">{own.roles[role]}</p>
              <ul className="area-list">
                {work.agents.map((agentWork) => (
                  <AgentWorkItem
                    key={agentWork.agentId}
                    threadKey={{ agentId: agentWork.agentId, subjectType, subjectId }}
                    subjectName={name}
                    work={agentWork}
                    maxMessageChars={maxMessageChars}
                  />
                ))}
              </ul>
            </>
          )}
          {role && work.agents.length === 0 && (
            <Placeholder icon={BotOff} title={own.noAgentsTitle} text={own.noAgentsText} />
          )}
        </div>
      </div>
    </>
  );
}
