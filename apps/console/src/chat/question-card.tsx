import { useMutation } from '@tanstack/react-query';
import { Check } from 'lucide-react';
import type { Message, Question, QuestionPart } from 'nest-assistant/client';
import { useId, useRef } from 'react';
import { useTexts } from '../i18n/texts';
import { ErrorNotice } from '../ui/error-notice';
import { useGestureGuard } from '../ui/gesture-guard';
import { Expiry } from './expiry';
import './question-card.css';

type QuestionState = 'open' | 'answered' | 'expired' | 'withdrawn';

const tones: Partial<Record<QuestionState, string>> = { open: 'attention', answered: 'success' };

interface Props {
  question: QuestionPart;
  message: Message;
  onAnswer: (question: Question, choice: string) => Promise<void>;
}

export function QuestionCard({ question, message, onAnswer }: Props) {
  const texts = useTexts().question;
  const titleId = useId();
  const card = useRef<HTMLDivElement>(null);
  const answer = useMutation({
    mutationFn: (choice: string) => onAnswer(question, choice),
    // The buttons are about to go, and would take the keyboard's place on the page with them.
    onSuccess: () => card.current?.focus({ preventScroll: true }),
  });
  const state = stateOf(question, message);
  const { isHeld, admit } = useGestureGuard(state === 'open' ? question.questionId : undefined);
  const canAnswer = message.status === 'waiting-for-answer' && !answer.isPending;

  return (
    <div
      ref={card}
      className="question"
      role="group"
      aria-labelledby={titleId}
      tabIndex={-1}
      data-state={state}
    >
      <div className="question-head">
        <h2 id={titleId} dir="auto">
          {question.question}
        </h2>
        <span className="badge" data-tone={tones[state]}>
          {texts.status[state]}
        </span>
      </div>
      {state === 'answered' && (
        <p className="question-choice">
          <Check />
          <bdi>{question.choice}</bdi>
        </p>
      )}
      {state === 'open' && (
        <>
          <div className="question-choices">
            {question.choices.map((choice, index) => (
              <button
                key={index}
                type="button"
                className="button"
                aria-disabled={!canAnswer || isHeld}
                onClick={() => {
                  if (admit() && canAnswer) answer.mutate(choice);
                }}
              >
                <bdi>{choice}</bdi>
              </button>
            ))}
          </div>
          <ErrorNotice error={answer.error} />
          <Expiry at={question.expiresAt} />
        </>
      )}
    </div>
  );
}

function stateOf({ choice }: QuestionPart, { status, errorCode }: Message): QuestionState {
  if (choice !== null) return 'answered';
  if (status === 'waiting-for-answer' || status === 'running') return 'open';
  return errorCode === 'assistant-question-expired' ? 'expired' : 'withdrawn';
}
