import type { AgentWork, ThreadKey } from 'nest-assistant/client';
import { Link, useNavigate } from 'react-router';
import { threadPath } from '../shell/paths';
import { useAgent } from '../shell/use-status';
import { HaltBadge } from './halt-badge';
import { useThreadLookup } from './queries';
import { RunBadge } from './run-badge';
import { StartButton } from './start-button';
import { useThreadTexts } from './texts';

interface Props {
  threadKey: ThreadKey;
  subjectName: string;
  work: AgentWork;
  maxMessageChars: number;
}

export function AgentWorkItem({ threadKey, subjectName, work, maxMessageChars }: Props) {
  const texts = useThreadTexts().subject;
  const navigate = useNavigate();
  const { displayName, description } = useAgent(work.agentId);
  const { activeRun, conversationId, haltedAgent, proposals } = work;
  const isOut = haltedAgent !== undefined && haltedAgent.state !== 'paused';
  const lookup = useThreadLookup(threadKey).data;
  const canStart = lookup?.canStart && !isOut;
  const path = threadPath(threadKey);

  return (
    <li className="area-item">
      <div className="area-item-head">
        <h2>
          <bdi>{haltedAgent?.displayName ?? displayName}</bdi>
        </h2>
        {haltedAgent && <HaltBadge halt={haltedAgent.state} />}
        {activeRun && <RunBadge status={activeRun.status} />}
        {!activeRun && !haltedAgent && (
          <span className="badge">{conversationId ? texts.idle : texts.notStarted}</span>
        )}
      </div>
      {description && (
        <p className="area-note" dir="auto">
          {description}
        </p>
      )}
      {(conversationId ?? canStart) && (
        <div className="actions">
          {conversationId && (
            <Link className="button" to={path} state={subjectName}>
              {texts.openThread}
            </Link>
          )}
          {canStart && (
            <StartButton
              className="button"
              threadKey={threadKey}
              maxMessageChars={maxMessageChars}
              onStarted={() => void navigate(path, { state: subjectName })}
            />
          )}
          {proposals.length > 0 && (
            <Link className="agent-work-proposals" to={`${path}/proposals`} state={subjectName}>
              {texts.openProposals(proposals.length)}
            </Link>
          )}
        </div>
      )}
    </li>
  );
}
