import type { Proposal } from 'nest-assistant/client';
import { useState } from 'react';
import { useToast } from '../../ui/use-toast';
import type { Followed } from '../outcomes/followed';
import { Outcomes } from '../outcomes/outcomes';
import { useOutcomes } from '../outcomes/use-outcomes';
import { type InboxTexts, useInboxTexts } from '../texts';
import type { Done } from './decide';
import { FeedbackDialog, type FeedbackAsk } from './feedback-dialog';
import { nameOf } from './presentation';

export type FollowUp = ReturnType<typeof useFollowUp>;

/** What comes after a decision: the outcome of an approval, and after a rejection the question why. */
export function useFollowUp() {
  const texts = useInboxTexts();
  const [toast, confirm] = useToast();
  const [asked, setAsked] = useState<FeedbackAsk>();
  const { followed, follow, forget, dismiss } = useOutcomes((wentWell) =>
    confirm(summarize(wentWell, texts)),
  );
  const askFeedback = (proposals: Proposal[]) => setAsked({ proposals });

  function report({ act, proposal }: Done) {
    if (act === 'approve' || act === 're-execute') {
      follow([proposal]);
      return;
    }
    forget(proposal.approvalId);
    confirm(texts.done[act](nameOf(proposal)));
    if (act === 'reject') askFeedback([proposal]);
  }

  return {
    element: (
      <>
        {toast}
        {asked && (
          <FeedbackDialog
            {...asked}
            onSent={() => confirm(texts.feedback.sent)}
            onClose={() => setAsked(undefined)}
          />
        )}
      </>
    ),
    outcomes: <Outcomes followed={followed} onDismiss={dismiss} />,
    report,
    follow,
    confirm,
    askFeedback,
    reviseFeedback: (proposal: Proposal) =>
      setAsked({ proposals: [proposal], revises: proposal.approvalId }),
    isAsking: asked !== undefined,
  };
}

function summarize(wentWell: Followed[], { done, outcomes }: InboxTexts): string {
  const [first, second] = wentWell;
  if (first && !second) return done[first.fate === 'voted' ? 'vote' : 'carried-out'](first.name);
  return (['carried-out', 'voted'] as const)
    .flatMap((fate) => {
      const count = wentWell.filter((each) => each.fate === fate).length;
      return count > 0 ? outcomes[fate](count) : [];
    })
    .join(' ');
}
