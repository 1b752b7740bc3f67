import type { AssistantClient } from 'nest-assistant/client';
import { type RefObject, useRef, useState } from 'react';
import { useChatStore } from '../../chat/state/chat-context';
import { useAdminAction } from '../queries';

interface Attempt<Saved, Choice> {
  choice: Choice;
  answer: Promise<Saved>;
}

/** The answer to the last choice that is under way. Controls that move one version share it. */
export type SaveQueue<Saved> = RefObject<Promise<Saved> | undefined>;

/**
 * For controls that save as soon as they change, and stay usable meanwhile. Choices are sent in
 * turn. Each builds on the answer to the one before, because `saved` is behind until the page has
 * been read again. A refusal also refuses the choices that wait for it.
 */
export function useInstantSave<Saved, Choice>(
  saved: Saved,
  act: (client: AssistantClient, choice: Choice, base: Saved) => Promise<Saved>,
  sharedQueue?: SaveQueue<Saved>,
) {
  const { client } = useChatStore();
  const ownQueue = useRef<Promise<Saved>>(undefined);
  const lastAnswer = sharedQueue ?? ownQueue;
  // A mutation reports a moment late, and in that moment the control would jump back.
  const [latest, setLatest] = useState<Attempt<Saved, Choice>>();
  const action = useAdminAction((_client, { answer }: Attempt<Saved, Choice>) => answer);

  function save(choice: Choice, onSaved?: () => void) {
    const base = lastAnswer.current ?? Promise.resolve(saved);
    const answer = base.then((current) => act(client, choice, current));
    const attempt = { choice, answer };
    const forget = () => {
      if (lastAnswer.current === answer) lastAnswer.current = undefined;
    };
    lastAnswer.current = answer;
    answer.catch(forget);
    setLatest(attempt);
    action.mutateAsync(attempt).then(() => {
      forget();
      onSaved?.();
    }, forget);
  }

  const isPending = action.isPending || action.variables !== latest;
  const error = isPending ? null : action.error;
  return {
    save,
    isPending,
    error,
    /** The latest choice, for as long as `saved` may not show it. */
    pending: isPending ? latest?.choice : undefined,
    refused: error ? latest?.choice : undefined,
  };
}
