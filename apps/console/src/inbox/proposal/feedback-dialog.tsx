import { useMutation } from '@tanstack/react-query';
import type { FeedbackCategory, Proposal } from 'nest-assistant/client';
import { useId, useState } from 'react';
import { useChatStore } from '../../chat/state/chat-context';
import { useTexts } from '../../i18n/texts';
import { useDraft } from '../../chat/state/use-draft';
import { Dialog } from '../../ui/dialog';
import { describeCode, ErrorNotice, Notice } from '../../ui/error-notice';
import { Field, fieldErrorsOf } from '../../ui/field';
import { submitOnModifiedEnter } from '../../ui/submit-keys';
import { useInboxTexts } from '../texts';
import './proposal.css';

const MAX_TEXT_CHARS = 1000;

interface Props {
  proposals: Proposal[];
  onSent: () => void;
  onClose: () => void;
}

export function FeedbackDialog({ proposals, onSent, onClose }: Props) {
  const texts = useTexts();
  const own = useInboxTexts().feedback;
  const { client } = useChatStore();
  const ids = proposals.map(({ approvalId }) => approvalId);
  const groupName = useId();
  const [category, setCategory] = useState<FeedbackCategory>();
  const [text, setText] = useDraft(`feedback.${ids.join()}`);
  const [wasSubmitted, setSubmitted] = useState(false);

  const {
    mutate,
    isPending,
    error,
    data: refusal,
  } = useMutation({
    mutationFn: async (chosen: FeedbackCategory) => {
      const feedback = { category: chosen, text: text.trim() || undefined };
      const outcomes = await client.approvals.giveFeedbackOnMany(ids, feedback);
      return outcomes.find(({ ok }) => !ok);
    },
    onSuccess: (refused) => {
      if (refused) return;
      setText('');
      onSent();
      onClose();
    },
  });

  return (
    <Dialog title={own.title(proposals.length)} onClose={onClose}>
      <form
        className="form"
        onKeyDown={submitOnModifiedEnter}
        onSubmit={(event) => {
          event.preventDefault();
          setSubmitted(true);
          if (category && !isPending) mutate(category);
        }}
      >
        <p className="dialog-text">{own.intro}</p>
        <div className="feedback-categories" role="radiogroup" aria-label={own.category}>
          {(Object.keys(own.categories) as FeedbackCategory[]).map((option, index) => (
            <label key={option}>
              <input
                type="radio"
                name={groupName}
                data-initial-focus={index === 0 || undefined}
                checked={option === category}
                onChange={() => setCategory(option)}
              />
              {own.categories[option]}
            </label>
          ))}
        </div>
        {wasSubmitted && !category && (
          <p className="field-note invalid" role="alert">
            {own.choose}
          </p>
        )}
        <Field label={own.text} errors={fieldErrorsOf(error).text}>
          {(control) => (
            <textarea
              {...control}
              rows={2}
              maxLength={MAX_TEXT_CHARS}
              value={text}
              onChange={(event) => setText(event.target.value)}
            />
          )}
        </Field>
        <ErrorNotice error={error} />
        {refusal && <Notice role="alert">{describeCode(texts, refusal.code)}</Notice>}
        <div className="actions">
          <button type="button" className="button" onClick={onClose}>
            {own.skip}
          </button>
          <button className="button primary" aria-disabled={isPending}>
            {own.send}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
