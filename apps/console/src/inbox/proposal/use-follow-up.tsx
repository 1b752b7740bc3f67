import type { Proposal } from 'nest-assistant/client';
import { useState } from 'react';
import { useToast } from '../../ui/use-toast';
import { useInboxTexts } from '../texts';
import type { Act } from './decide';
import { FeedbackDialog } from './feedback-dialog';
import { nameOf } from './presentation';

export type FollowUp = ReturnType<typeof useFollowUp>;

/** What comes after a decision: a confirmation, and after a rejection the question why. */
export function useFollowUp() {
  const texts = useInboxTexts();
  const [toast, confirm] = useToast();
  const [asked, askFeedback] = useState<Proposal[]>([]);

  function report(proposal: Proposal, act: Act) {
    confirm(texts.done[act](nameOf(proposal)));
    if (act === 'reject') askFeedback([proposal]);
  }

  const element = (
    <>
      {toast}
      {asked.length > 0 && (
        <FeedbackDialog
          proposals={asked}
          onSent={() => confirm(texts.feedback.sent)}
          onClose={() => askFeedback([])}
        />
      )}
    </>
  );
  return { element, report, confirm, askFeedback, isAsking: asked.length > 0 };
}
