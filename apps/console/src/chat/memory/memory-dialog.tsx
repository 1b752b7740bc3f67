import { useMutation } from '@tanstack/react-query';
import { Pencil, Trash2 } from 'lucide-react';
import type { Memory } from 'nest-assistant/client';
import { useRef, useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { useAgent } from '../../shell/use-status';
import { Dialog } from '../../ui/dialog';
import { ErrorNotice } from '../../ui/error-notice';
import { Field, fieldErrorsOf } from '../../ui/field';
import { onFirstClick } from '../../ui/first-click';
import { Form } from '../../ui/form';
import { IconButton } from '../../ui/icon-button';
import { LoadState } from '../../ui/load-state';
import { Segmented } from '../../ui/segmented';
import { useLengthLimit } from '../../ui/use-length-limit';
import { useChatStore } from '../state/chat-context';
import { takeFocus } from '../take-focus';
import { useMemories } from './use-memories';
import './memory.css';

/** Each change takes effect at once. */
export function MemoryDialog({ onClose }: { onClose: () => void }) {
  const { memory: texts, list } = useTexts();
  const { memories } = useChatStore().client;
  const query = useMemories();
  const { data } = query;
  const body = useRef<HTMLDivElement>(null);
  /** The id of the memory that is being corrected, or `all` while deleting all is to be confirmed. */
  const [openForm, setOpenForm] = useState<string>();
  const change = useMutation({
    mutationFn: (request: () => Promise<unknown>) => request(),
    onSettled: () => query.refetch(),
  });
  // The button or form that has the focus is about to go.
  const show = (form?: string) => {
    body.current?.focus({ preventScroll: true });
    change.reset();
    setOpenForm(form);
  };
  const run = (request: () => Promise<unknown>) =>
    change.mutate(request, { onSuccess: () => show() });
  const form = { isPending: change.isPending, error: change.error, onCancel: () => show() };
  const items = data?.items ?? [];
  const isFormShown = openForm === 'all' || items.some(({ id }) => id === openForm);

  const renderMemory = ({ id, text }: Memory) =>
    id === openForm ? (
      <li key={id}>
        <Correction
          {...form}
          text={text}
          maxChars={data?.maxChars}
          onSave={(corrected) => run(() => memories.correct(id, { text: corrected }))}
        />
      </li>
    ) : (
      <li key={id}>
        <bdi>{text}</bdi>
        <IconButton
          className="small"
          icon={Pencil}
          label={`${texts.correct}: ${text}`}
          onClick={() => show(id)}
        />
        <IconButton
          className="small"
          icon={Trash2}
          label={`${list.delete}: ${text}`}
          onClick={onFirstClick(() => run(() => memories.delete(id)))}
        />
      </li>
    );

  return (
    <Dialog title={texts.title} onClose={onClose}>
      <div ref={body} className="form memories" tabIndex={-1}>
        <LoadState query={query} />
        {data && (
          <>
            <Segmented
              label={texts.use}
              options={texts.switch}
              value={data.isEnabled ? 'on' : 'off'}
              onChange={(value) =>
                change.mutate(() => memories.saveSettings({ isEnabled: value === 'on' }))
              }
            />
            <p className="field-note" role="status">
              {data.isEnabled ? texts.whileOn : texts.whileOff}
            </p>
            {!isFormShown && <ErrorNotice error={change.error} />}
            {[...new Set(items.map(({ agentId }) => agentId))].map((agentId) => {
              const own = items.filter((memory) => memory.agentId === agentId);
              return (
                <section key={agentId}>
                  <h3>
                    <AgentName id={agentId} />{' '}
                    <span>
                      {(own.length < data.maxPerAgent ? texts.fullness : texts.full)(
                        own.length,
                        data.maxPerAgent,
                      )}
                    </span>
                  </h3>
                  <ul>{own.map(renderMemory)}</ul>
                </section>
              );
            })}
            {openForm === 'all' ? (
              <Form
                {...form}
                tone="danger"
                submitLabel={list.delete}
                onSubmit={() => run(() => memories.deleteAll())}
              >
                <p ref={takeFocus} tabIndex={-1}>
                  {texts.confirmDeleteAll}
                </p>
              </Form>
            ) : items.length > 0 ? (
              <button type="button" className="link-button" onClick={() => show('all')}>
                {texts.deleteAll}
              </button>
            ) : (
              <p>{texts.empty}</p>
            )}
          </>
        )}
      </div>
    </Dialog>
  );
}

function AgentName({ id }: { id: string }) {
  return <bdi>{useAgent(id).displayName}</bdi>;
}

interface CorrectionProps {
  text: string;
  maxChars: number | undefined;
  isPending: boolean;
  error: unknown;
  onSave: (text: string) => void;
  onCancel: () => void;
}

function Correction({ text, maxChars, onSave, ...form }: CorrectionProps) {
  const { common, memory } = useTexts();
  const [draft, setDraft] = useState(text);
  const limit = useLengthLimit(maxChars ?? Infinity);
  return (
    <Form {...form} submitLabel={common.save} onSubmit={() => onSave(draft)}>
      <Field label={memory.fact} errors={fieldErrorsOf(form.error).text}>
        {(control) => (
          <textarea
            {...control}
            ref={takeFocus}
            dir="auto"
            required
            onInput={limit}
            value={draft}
            onChange={(event) => setDraft(event.target.value)}
          />
        )}
      </Field>
    </Form>
  );
}
