import { Workflow } from 'lucide-react';
import type { Role, ThreadKey } from 'nest-assistant/client';
import { useEffect, useRef } from 'react';
import { Link, useParams } from 'react-router';
import { useChatStore } from '../chat/state/chat-context';
import { conversationKey } from '../chat/state/conversation-cache';
import { useTexts } from '../i18n/texts';
import { isDenied } from '../react/loading';
import { useOpenProposals } from '../react/use-open-proposals';
import { useFollowUp } from '../inbox/proposal/use-follow-up';
import { refreshWork } from '../shell/agent-work';
import { subjectPath, subjectTypePath, threadPath } from '../shell/paths';
import { useAgent } from '../shell/use-status';
import { AreaHeader } from '../ui/area-header';
import { Placeholder } from '../ui/placeholder';
import { Skeleton } from '../ui/skeleton';
import { FailedPage } from './failed-page';
import { HaltBadge } from './halt-badge';
import { useSubjectName, useThreadLookup } from './queries';
import { RunBadge } from './run-badge';
import { StartButton } from './start-button';
import { ConsultationsTab } from './tabs/consultations-tab';
import { ConversationTab } from './tabs/conversation-tab';
import { MemoryTab } from './tabs/memory-tab';
import { ProposalsTab } from './tabs/proposals-tab';
import { RunsTab } from './tabs/runs-tab';
import { useThreadTexts } from './texts';
import { ThreadContext } from './thread-context';

const TABS = {
  conversation: ConversationTab,
  runs: RunsTab,
  proposals: ProposalsTab,
  memory: MemoryTab,
  consultations: ConsultationsTab,
};
const TAB_NAMES = Object.keys(TABS) as (keyof typeof TABS)[];

export function ThreadPage({ maxMessageChars }: { maxMessageChars: number }) {
  const texts = useTexts();
  const own = useThreadTexts();
  const { subjectType = '', subjectId = '', agentId = '', tab } = useParams();
  const threadKey: ThreadKey = { agentId, subjectType, subjectId };
  const { data: lookup, error, refetch } = useThreadLookup(threadKey, { isPage: true });
  const work = useOpenProposals(subjectType, subjectId).agents.find(
    (each) => each.agentId === agentId,
  );
  const subjectName = useSubjectName(subjectType, subjectId, lookup?.thread?.id);
  const { displayName } = useAgent(agentId);
  const agentName = lookup?.haltedAgent?.displayName ?? displayName;
  const followUp = useFollowUp();
  const isClosed = isDenied(error);
  useRoleChanges(lookup?.thread?.id, isClosed ? undefined : lookup?.role);
  if (isClosed || (error && !lookup))
    return <FailedPage error={error} onRetry={() => void refetch()} />;

  const halt = lookup?.haltedAgent?.state;
  // A receipt does not say why it waits, and the agent may have been paused a moment ago.
  const confirmQueued = () =>
    void refetch().then(({ data }) =>
      followUp.confirm(data?.haltedAgent?.state === 'paused' ? own.start.held : own.start.queued),
    );

  const openTab = TAB_NAMES.find((name) => name === tab) ?? 'conversation';
  const Tab = TABS[openTab];
  const openProposals = work?.proposals.length ?? 0;
  const tabs = TAB_NAMES.map((name) => (
    <Link
      key={name}
      to={`${threadPath(threadKey)}/${name}`}
      state={subjectName}
      aria-current={name === openTab ? 'page' : undefined}
    >
      {own.tabs[name]}
      {name === 'proposals' && openProposals > 0 && (
        <span className="badge" data-tone="attention">
          {openProposals}
        </span>
      )}
    </Link>
  ));

  return (
    <>
      <AreaHeader
        title={agentName}
        trail={[
          <Link key="threads" to={subjectTypePath(subjectType)}>
            {texts.navigation.threads}
          </Link>,
          <Link key="subject" to={subjectPath(subjectType, subjectId)} state={subjectName}>
            <bdi>{subjectName}</bdi>
          </Link>,
        ]}
        actions={
          <>
            {halt && <HaltBadge halt={halt} />}
            {work?.activeRun && <RunBadge status={work.activeRun.status} />}
            {lookup?.canStart && (
              <StartButton
                className="button small"
                threadKey={threadKey}
                maxMessageChars={maxMessageChars}
                onStarted={(receipt) => {
                  if (receipt?.outcome === 'queued' || receipt?.outcome === 'coalesced')
                    confirmQueued();
                }}
              />
            )}
          </>
        }
        tabs={lookup?.thread && tabs}
      />
      <div className="thread-outcomes">{followUp.outcomes}</div>
      {!lookup && (
        <div className="area-column">
          <Skeleton lines={5} />
        </div>
      )}
      {lookup?.thread === null && (
        <Placeholder
          icon={Workflow}
          title={own.conversation.noThreadTitle}
          text={halt ? own.halts.notes[halt] : own.conversation.noThreadText}
        />
      )}
      {lookup?.thread && (
        <ThreadContext
          value={{
            id: lookup.thread.id,
            agentName,
            role: lookup.role,
            canStart: lookup.canStart,
            maxMessageChars,
            followUp,
            halt,
            confirmQueued,
          }}
        >
          <Tab key={lookup.thread.id} />
        </ThreadContext>
      )}
      {followUp.element}
    </>
  );
}

/** What was read under one role is read again under another, and forgotten without any. */
function useRoleChanges(threadId: string | undefined, role: Role | undefined) {
  const store = useChatStore();
  const known = useRef(role);
  useEffect(() => {
    const before = known.current;
    known.current = role;
    if (!threadId || !before || before === role) return;
    void refreshWork(store.queries);
    if (role) void store.catchUp(threadId);
    else store.queries.removeQueries({ queryKey: conversationKey(threadId) });
  }, [store, threadId, role]);
}
