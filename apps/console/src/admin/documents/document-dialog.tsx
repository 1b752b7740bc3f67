import { AssistantClientError, type KnowledgeDocument } from 'nest-assistant/client';
import { useRef, useState } from 'react';
import { Dialog } from '../../ui/dialog';
import { codeOf } from '../../ui/error-notice';
import { fieldErrorsOf } from '../../ui/field';
import { LoadState } from '../../ui/load-state';
import { ActionDialog } from '../parts/action-dialog';
import { TextDiff } from '../parts/diff';
import { TextField } from '../parts/fields';
import { idFrom } from '../parts/id-from';
import { useEdit } from '../parts/use-edit';
import { useAdminAction, useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';

interface Props {
  collection: string;
  onClose: () => void;
}

/** Without an `id` it makes a new document. */
export function DocumentDialog({ id, ...props }: Props & { id?: string }) {
  return id === undefined ? <DocumentForm {...props} /> : <SavedDocument id={id} {...props} />;
}

function SavedDocument({ id, ...props }: Props & { id: string }) {
  const texts = useAdminTexts().documents;
  const query = useAdminQuery(['document', props.collection, id], ({ admin }, options) =>
    admin.knowledge.get(props.collection, id, options),
  );
  return query.data && query.isFetchedAfterMount ? (
    <DocumentForm {...props} saved={query.data} />
  ) : (
    <Dialog title={texts.editTitle} onClose={props.onClose}>
      <LoadState query={{ ...query, isPending: !query.isError }} />
    </Dialog>
  );
}

const versionOf = (document?: KnowledgeDocument) => (document ? Date.parse(document.updatedAt) : 0);

/** The server tidies white space, so that does not tell two documents apart. */
const wordsOf = ({ title, text, link }: Pick<KnowledgeDocument, 'title' | 'text' | 'link'>) =>
  JSON.stringify([title, text, link ?? ''].map((each) => each.trim().split(/\s+/)));

function DocumentForm({ collection, saved, onClose }: Props & { saved?: KnowledgeDocument }) {
  const { documents: texts, common } = useAdminTexts();
  const { id: savedId = '', title = '', text = '', link } = saved ?? {};
  const { values, set, discard, versions } = useEdit(
    ['application', JSON.stringify(['document', collection, savedId])],
    { id: savedId, title, text, link: link ?? '' },
    versionOf(saved),
  );
  const id = values.id || idFrom(values.title);
  const [theirs, setTheirs] = useState<KnowledgeDocument>();
  // What this form has sent since it opened. An answer may have been lost.
  const sent = useRef(new Set<string>());
  // A PUT replaces whatever has the id, so what is there now is looked at first.
  const action = useAdminAction(async ({ admin: { knowledge } }, expectedVersion: number) => {
    if (id === '')
      throw refusal('assistant-validation', { [values.title ? 'id' : 'title']: ['required'] });
    const current = await knowledge.get(collection, id).catch((error: unknown) => {
      if (codeOf(error) !== 'assistant-document-not-found') throw error;
      return undefined;
    });
    const change = { title: values.title, text: values.text, link: values.link.trim() || null };
    const isOwn = (stored: KnowledgeDocument) =>
      wordsOf(stored) === wordsOf(change) || sent.current.has(wordsOf(stored));
    if (current && versionOf(current) !== expectedVersion && !isOwn(current)) {
      setTheirs(current);
      throw refusal('assistant-version-conflict');
    }
    sent.current.add(wordsOf(change));
    await knowledge.put(collection, id, change);
  });
  const save = (expectedVersion: number) =>
    action.mutate(expectedVersion, {
      onSuccess: () => {
        discard();
        onClose();
      },
    });
  const errors = fieldErrorsOf(action.error);
  const whole = (document: { title: string; text: string }) =>
    `${document.title}\n\n${document.text}`;
  return (
    <ActionDialog
      title={saved ? texts.editTitle : texts.new}
      submitLabel={saved ? common.save : common.create}
      action={action}
      overwrite={{
        diff: theirs && <TextDiff before={whole(theirs)} after={whole(values)} />,
        save: () => save(versionOf(theirs)),
      }}
      onSubmit={() => save(versions.edited)}
      onClose={onClose}
    >
      <TextField
        label={texts.title}
        errors={errors.title}
        value={values.title}
        onChange={(typed) => set({ title: typed })}
      />
      {!saved && (
        <TextField
          label={common.id}
          hint={texts.idHint}
          errors={errors.id}
          placeholder={idFrom(values.title)}
          value={values.id}
          onChange={(typed) => set({ id: typed })}
        />
      )}
      <TextField
        label={texts.link}
        hint={texts.linkHint}
        errors={errors.link}
        value={values.link}
        onChange={(typed) => set({ link: typed })}
      />
      <TextField
        label={texts.text}
        rows={12}
        errors={errors.text}
        value={values.text}
        onChange={(typed) => set({ text: typed })}
      />
    </ActionDialog>
  );
}

function refusal(
  code: 'assistant-validation' | 'assistant-version-conflict',
  errors?: AssistantClientError['errors'],
): AssistantClientError {
  return new AssistantClientError(400, { code, message: '', errors });
}
