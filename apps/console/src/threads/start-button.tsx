import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import type { Receipt, ThreadKey } from 'nest-assistant/client';
import { useState } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { refreshWork } from '../shell/agent-work';
import { threadPath } from '../shell/paths';
import { useDraft } from '../chat/state/use-draft';
import { useAgent } from '../shell/use-status';
import { Dialog } from '../ui/dialog';
import { Field, fieldErrorsOf } from '../ui/field';
import { Form } from '../ui/form';
import { submitOnModifiedEnter } from '../ui/submit-keys';
import { useLengthLimit } from '../ui/use-length-limit';
import { hasArrivedBefore, newMessageId } from '../chat/state/message-id';
import { expectAccepted } from '../chat/state/receipt';
import { useThreadTexts } from './texts';

interface Props {
  threadKey: ThreadKey;
  maxMessageChars: number;
  /** There is no receipt when an earlier attempt turns out to have started it. */
  onStarted: (receipt: Receipt | undefined) => void;
}

export function StartButton({ className, ...props }: Props & { className: string }) {
  const texts = useThreadTexts().start;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={className} onClick={() => setOpen(true)}>
        <Play />
        {texts.button}
      </button>
      {isOpen && <StartDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function StartDialog({
  threadKey,
  maxMessageChars,
  onStarted,
  onClose,
}: Props & { onClose: () => void }) {
  const texts = useThreadTexts().start;
  const { client, queries } = useChatStore();
  const title = texts.title(useAgent(threadKey.agentId).displayName);
  const [message, setMessage] = useDraft(`start.${threadPath(threadKey)}`);
  // It stays until the message changes, so that a second attempt never doubles the first.
  const [attemptId, setAttemptId] = useDraft(`start-attempt.${threadPath(threadKey)}`);
  const limit = useLengthLimit(maxMessageChars);
  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => {
      const clientMessageId = attemptId || newMessageId();
      setAttemptId(clientMessageId);
      const receipt = await client.threads
        .start({ ...threadKey, message: message.trim() || undefined, clientMessageId })
        .catch((refusal: unknown) => {
          if (!hasArrivedBefore(refusal)) throw refusal;
          return undefined;
        });
      setAttemptId('');
      if (receipt) expectAccepted(receipt);
      setMessage('');
      return receipt;
    },
    onSuccess: async (receipt) => {
      await refreshWork(queries);
      onClose();
      onStarted(receipt);
    },
  });

  return (
    <Dialog title={title} onClose={onClose}>
      <Form
        submitLabel={title}
        isPending={isPending}
        error={error}
        onSubmit={mutate}
        onCancel={onClose}
      >
        <Field label={texts.message} hint={texts.hint} errors={fieldErrorsOf(error).message}>
          {(control) => (
            <textarea
              {...control}
              data-initial-focus
              dir="auto"
              rows={2}
              onInput={limit}
              value={message}
              onChange={(event) => {
                setMessage(event.target.value);
                setAttemptId('');
              }}
              onKeyDown={submitOnModifiedEnter}
            />
          )}
        </Field>
      </Form>
    </Dialog>
  );
}
