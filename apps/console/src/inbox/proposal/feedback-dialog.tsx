import { useMutation, useQuery } from '@tanstack/react-query';
import type { Feedback, FeedbackCategory, Proposal } from 'nest-assistant/client';
import { useId, useState } from 'react';
import { useChatStore } from '../../chat/state/chat-context';
import { useTexts } from '../../i18n/texts';
import { useDraft } from '../../chat/state/use-draft';
import { Dialog } from '../../ui/dialog';
import { describeCode, ErrorNotice, Notice } from '../../ui/error-notice';
import { Field, fieldErrorsOf } from '../../ui/field';
import { LoadState } from '../../ui/load-state';
import { submitOnModifiedEnter } from '../../ui/submit-keys';
import { useLengthLimit } from '../../ui/use-length-limit';
import { useInboxTexts } from '../texts';
import './proposal.css';

const MAX_TEXT_CHARS = 1000;

export interface FeedbackAsk {
  proposals: Proposal[];
  /** The id of a proposal on which the person may have given feedback before. */
  revises?: string;
}

interface Answer {
  category: FeedbackCategory;
  text: string;
}

interface Props extends FeedbackAsk {
  onSent: () => void;
  onClose: () => void;
}

export function FeedbackDialog(props: Props) {
  const { proposals, revises, onClose } = props;
  const texts = useInboxTexts().feedback;
  const { client } = useChatStore();
  const query = useQuery({
    queryKey: ['own-feedback', revises],
    queryFn: ({ signal }) => client.approvals.ownFeedback(revises ?? '', { signal }),
    enabled: revises !== undefined,
    // Sending replaces all of it, so the form must never start from an earlier visit's.
    gcTime: 0,
  });
  return (
    <Dialog title={texts.title(proposals.length)} onClose={onClose}>
      {revises === undefined || query.data ? (
        <FeedbackForm {...props} given={query.data?.feedback ?? null} />
      ) : (
        <LoadState query={query} />
      )}
    </Dialog>
  );
}

function FeedbackForm({ proposals, given, onSent, onClose }: Props & { given: Feedback | null }) {
  const texts = useTexts();
  const own = useInboxTexts().feedback;
  const { client } = useChatStore();
  const ids = proposals.map(({ approvalId }) => approvalId);
  const groupName = useId();
  const limit = useLengthLimit(MAX_TEXT_CHARS);
  // As JSON, because an emptied field is a draft too.
  const [draft, setDraft] = useDraft(`feedback-form.${ids.join()}`);
  const changes = JSON.parse(draft || '{}') as Partial<Answer>;
  const { category = given?.category, text = given?.text ?? '' } = changes;
  const change = (part: Partial<Answer>) => setDraft(JSON.stringify({ ...changes, ...part }));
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
      setDraft('');
      onSent();
      onClose();
    },
  });

  /** What was given must show again the next time, and not changes that were given up. */
  function cancel() {
    if (given) setDraft('');
    onClose();
  }

  return (
    <form
      className="form"
      onKeyDown={submitOnModifiedEnter}
      onSubmit={(event) => {
        event.preventDefault();
        setSubmitted(true);
        if (category && !isPending) mutate(category);
      }}
    >
      <p className="dialog-text">{given ? own.revising : own.intro}</p>
      <div className="feedback-categories" role="radiogroup" aria-label={own.category}>
        {(Object.keys(texts.story.categories) as FeedbackCategory[]).map((option, index) => (
          <label key={option}>
            <input
              type="radio"
              name={groupName}
              data-initial-focus={index === 0 || undefined}
              checked={option === category}
              onChange={() => change({ category: option })}
            />
            {texts.story.categories[option]}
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
            dir="auto"
            {...control}
            rows={2}
            onInput={limit}
            value={text}
            onChange={(event) => change({ text: event.target.value })}
          />
        )}
      </Field>
      <ErrorNotice error={error} />
      {refusal && <Notice role="alert">{describeCode(texts, refusal.code)}</Notice>}
      <div className="actions">
        <button type="button" className="button" onClick={cancel}>
          {given ? texts.common.cancel : own.skip}
        </button>
        <button className="button primary" aria-disabled={isPending}>
          {own.send}
        </button>
      </div>
    </form>
  );
}
