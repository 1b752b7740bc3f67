import { useState } from 'react';
import { useChatStore } from '../state/chat-context';
import { editDraftKey, hasUnsentEdit } from './decision-drafts';

interface Forms<Name> {
  openForm?: Name;
  /** Its opener gets the focus back. */
  cancelledForm?: Name;
  /** It opened by itself, and must not catch keys that were meant for something else. */
  isRestored?: boolean;
}

/** Which of a proposal's forms is open. An unsent edit reopens its own, or Approve would ignore it. */
export function useDecisionForm<Name extends string>(
  approvalId: string,
  isEditable: boolean,
  decision: { isPending: boolean; reset: () => void },
) {
  const { drafts } = useChatStore();
  const [forms, setForms] = useState<Forms<Name | 'edit'>>(() =>
    isEditable && hasUnsentEdit(drafts, approvalId) ? { openForm: 'edit', isRestored: true } : {},
  );

  function show(name: Name | undefined) {
    if (decision.isPending) return;
    decision.reset();
    if (forms.openForm === 'edit') drafts.set(editDraftKey(approvalId), '');
    setForms({ openForm: name, cancelledForm: forms.openForm });
  }

  return { ...forms, show, close: () => setForms({}) };
}
