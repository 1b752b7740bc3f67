import { useMutation } from '@tanstack/react-query';
import type { ConversationSummary } from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { Dialog } from '../../ui/dialog';
import { Field, fieldErrorsOf } from '../../ui/field';
import { Form } from '../../ui/form';
import { useChatStore } from '../state/chat-context';

export function RenameDialog(props: { conversation: ConversationSummary; onClose: () => void }) {
  const { conversation, onClose } = props;
  const texts = useTexts();
  const store = useChatStore();
  const [title, setTitle] = useState(conversation.title ?? '');
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => store.rename(conversation.id, title.trim()),
    onSuccess: onClose,
  });
  return (
    <Dialog title={texts.list.renameTitle} onClose={onClose}>
      <Form
        submitLabel={texts.common.save}
        isPending={isPending}
        error={error}
        onSubmit={mutate}
        onCancel={onClose}
      >
        <Field label={texts.list.title} errors={fieldErrorsOf(error).title}>
          {(control) => (
            <input
              {...control}
              data-initial-focus
              value={title}
              onFocus={(event) => event.target.select()}
              onChange={(event) => setTitle(event.target.value)}
            />
          )}
        </Field>
      </Form>
    </Dialog>
  );
}
