import { useMutation } from '@tanstack/react-query';
import type { ConversationSummary } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { Dialog } from '../../ui/dialog';
import { Form } from '../../ui/form';
import { editsKey } from '../editing/use-edits';
import { useChatStore } from '../state/chat-context';

interface Props {
  conversation: ConversationSummary;
  onDeleted: (conversationId: string) => void;
  onClose: () => void;
}

export function DeleteDialog({ conversation, onDeleted, onClose }: Props) {
  const texts = useTexts();
  const store = useChatStore();
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => store.delete(conversation.id),
    onSuccess: () => {
      store.drafts.set(editsKey(conversation.id), '');
      onClose();
      onDeleted(conversation.id);
    },
  });
  return (
    <Dialog title={texts.list.deleteTitle} onClose={onClose}>
      <Form
        tone="danger"
        submitLabel={texts.list.delete}
        isPending={isPending}
        error={error}
        onSubmit={mutate}
        onCancel={onClose}
      >
        <p className="dialog-text">{texts.list.deleteText(conversation.title ?? texts.chat.new)}</p>
      </Form>
    </Dialog>
  );
}
