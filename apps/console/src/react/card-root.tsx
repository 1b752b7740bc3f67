import { adoptStyles } from '../widget/shadow-styles';
import type { Approval, Conversation, Proposal } from 'nest-assistant/client';
import { useState } from 'react';
import { createRoot, type Root } from 'react-dom/client';
import { ApprovalCard } from '../chat/approval/approval-card';
import { proposedBy } from '../chat/approval/proposed';
import { ChatProvider } from '../chat/state/chat-context';
import type { ChatStore } from '../chat/state/chat-store';
import { IsLiveContext } from '../chat/state/live-updates';
import { useConversationActions } from '../chat/state/use-conversation-actions';
import { ProposalCard } from '../inbox/proposal/proposal-card';
import { useProposal } from '../inbox/proposal/use-proposal';
import { ErrorNotice } from '../ui/error-notice';
import { CardsFrame } from '../widget/proposals/cards-frame';
import type { ApprovalCardProps } from './public-types';
import { useOpenProposals } from './use-open-proposals';

interface Card extends Omit<ApprovalCardProps, 'className'> {
  store: ChatStore;
  isLive: boolean;
  lang: string | undefined;
  theme: string | undefined;
}

const roots = new WeakMap<Element, Root>();

/** A root of its own, because through a portal the host's handlers would get each event twice. */
export function showCard(host: Element, { store, isLive, lang, theme, ...card }: Card): void {
  const { approval, conversation } = card;
  const shadow = host.shadowRoot ?? host.attachShadow({ mode: 'open' });
  adoptStyles(shadow);
  let root = roots.get(host);
  if (!root) {
    root = createRoot(shadow.appendChild(document.createElement('div')));
    roots.set(host, root);
  }
  root.render(
    <ChatProvider store={store}>
      <IsLiveContext.Provider value={isLive}>
        <CardsFrame {...{ host, lang, theme }}>
          {conversation && !conversation.thread ? (
            <InChat {...{ approval, conversation }} />
          ) : (
            <OnItsOwn key={approval.approvalId} approval={approval} />
          )}
        </CardsFrame>
      </IsLiveContext.Provider>
    </ChatProvider>,
  );
}

export function removeCard(host: Element): void {
  const root = roots.get(host);
  roots.delete(host);
  host.shadowRoot?.replaceChildren();
  // React unmounts no root while it renders another.
  queueMicrotask(() => root?.unmount());
}

/** An edited approval and its replacement share a card, which stands where the replacement does. */
function InChat({ approval, conversation }: { approval: Approval; conversation: Conversation }) {
  const { decide } = useConversationActions(conversation.id);
  for (const { parts } of conversation.messages) {
    const isThere = parts.some(
      (part) => part.type === 'approval' && part.approvalId === approval.approvalId,
    );
    if (!isThere) continue;
    const cards = parts.map((part) => part.type === 'tool-call' && proposedBy(part, parts));
    const proposed = cards
      .filter((card) => typeof card === 'object')
      .find((card) => card.approval.approvalId === approval.approvalId);
    return proposed ? <ApprovalCard {...proposed} onDecide={decide} /> : null;
  }
  return <OnItsOwn key={approval.approvalId} approval={approval} />;
}

function OnItsOwn({ approval }: { approval: Approval | Proposal }) {
  const given = 'canDecide' in approval ? approval : undefined;
  // A list keeps its own proposals fresh with one request, so a card asks only once it has been used.
  const [isUsed, setUsed] = useState(false);
  const query = useProposal(approval.approvalId, { enabled: isUsed || !given });
  const proposal = query.data ?? given;
  const { subjectType, subjectId, status } = proposal ?? {};
  const needsRole = status === 'execution-unknown' && Boolean(subjectType && subjectId);
  const { role } = useOpenProposals(subjectType ?? '', subjectId ?? '', { enabled: needsRole });
  return (
    <>
      <ErrorNotice error={query.error} onRetry={() => void query.refetch()} />
      {proposal && (
        <div onClickCapture={() => setUsed(true)}>
          <ProposalCard
            proposal={proposal}
            showsTime
            mayResolve={!needsRole || role === 'approver'}
          />
        </div>
      )}
    </>
  );
}
