import { useMutation } from '@tanstack/react-query';
import type { ConversationSummary } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { Dialog } from '../../ui/dialog';
import { Field, fieldErrorsOf } from '../../ui/field';
import { Form } from '../../ui/form';
import { useChatStore } from '../state/chat-context';
import { useDraft } from '../state/use-draft';

export function RenameDialog(props: { conversation: ConversationSummary; onClose: () => void }) {
  const { conversation } = props;
  const texts = useTexts();
  const store = useChatStore();
  // As JSON, because an emptied field is a draft too.
  const [draft, setDraft] = useDraft(`title.${conversation.id}`);
  const title = draft ? (JSON.parse(draft) as string) : (conversation.title ?? '');
  const onClose = () => {
    setDraft('');
    props.onClose();
  };
  const { mutate, isPending, error } = useMutation({
    mutationFn: (typed: string) => store.rename(conversation.id, typed.trim()),
    onSuccess: onClose,
  });
  return (
    <Dialog title={texts.list.renameTitle} onClose={onClose}>
      <Form
        submitLabel={texts.common.save}
        isPending={isPending}
        error={error}
        onSubmit={() => mutate(title)}
        onCancel={onClose}
      >
        <Field label={texts.list.title} errors={fieldErrorsOf(error).title}>
          {(control) => (
            <input
              {...control}
              data-initial-focus
              dir="auto"
              value={title}
              onFocus={(event) => event.target.select()}
              onChange={(event) => setDraft(JSON.stringify(event.target.value))}
            />
          )}
        </Field>
      </Form>
    </Dialog>
  );
}
