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
import { expectAccepted } from '../chat/state/receipt';
import { useThreadTexts } from './texts';

interface Props {
  threadKey: ThreadKey;
  maxMessageChars: number;
  onStarted: (receipt: Receipt) => void;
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
  const { mutate, isPending, error } = useMutation({
    mutationFn: () =>
      client.threads
        .start({ ...threadKey, message: message.trim() || undefined })
        .then(expectAccepted),
    onSuccess: async (receipt) => {
      await refreshWork(queries);
      setMessage('');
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
              rows={2}
              maxLength={maxMessageChars}
              value={message}
              onChange={(event) => setMessage(event.target.value)}
              onKeyDown={submitOnModifiedEnter}
            />
          )}
        </Field>
      </Form>
    </Dialog>
  );
}
