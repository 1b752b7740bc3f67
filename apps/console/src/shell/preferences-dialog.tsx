import { useMutation, useQuery } from '@tanstack/react-query';
import type { Preferences } from 'nest-assistant/client';
import { useState } from 'react';
import { MemoryButton } from '../chat/memory/memory-button';
import { useHasMemory } from '../chat/memory/use-memories';
import { useChatStore } from '../chat/state/chat-context';
import { refetch as reload } from '../chat/state/query-client';
import { useDraft } from '../chat/state/use-draft';
import { useTexts } from '../i18n/texts';
import { Dialog } from '../ui/dialog';
import { ErrorNotice } from '../ui/error-notice';
import { Field, fieldErrorsOf } from '../ui/field';
import { Form } from '../ui/form';
import { Segmented } from '../ui/segmented';
import { Skeleton } from '../ui/skeleton';
import { useLengthLimit } from '../ui/use-length-limit';
import { saveDisplay, useDisplay } from './display';

const MAX_INSTRUCTION_CHARS = 1000;
const DRAFT_KEY = 'preferences';

export function PreferencesDialog({ onClose }: { onClose: () => void }) {
  const texts = useTexts();
  const { client, drafts } = useChatStore();
  const { data, error, refetch } = useQuery({
    queryKey: ['preferences'],
    queryFn: () => client.getPreferences(),
    // The form saves all of them, so it must never start from an earlier visit's.
    gcTime: 0,
  });
  const hasMemory = useHasMemory();
  const close = () => {
    // Nobody has given up a draft that they were not shown.
    if (data) drafts.set(DRAFT_KEY, '');
    onClose();
  };
  return (
    <Dialog title={texts.preferences.title} onClose={close}>
      {hasMemory && (
        <div className="memory-entry">
          <p className="field-note">{texts.memory.about}</p>
          <MemoryButton className="button small">{texts.memory.title}</MemoryButton>
        </div>
      )}
      {data && <PreferencesForm saved={data} onClose={close} />}
      {!data && !error && <Skeleton lines={8} />}
      {!data && <ErrorNotice error={error} onRetry={() => void refetch()} />}
    </Dialog>
  );
}

function PreferencesForm({ saved, onClose }: { saved: Preferences; onClose: () => void }) {
  const { preferences: texts, common, available } = useTexts();
  const { client, queries } = useChatStore();
  const [draft, setDraft] = useDraft(DRAFT_KEY);
  const display = useDisplay();
  const changes = {
    ...(!saved.language && display.language && { language: display.language }),
    ...(JSON.parse(draft || '{}') as Partial<Preferences>),
  };
  const preferences = { ...saved, ...changes };
  const [theme, setTheme] = useState(display.theme);
  const limit = useLengthLimit(MAX_INSTRUCTION_CHARS);
  const change = (part: Partial<Preferences>) => setDraft(JSON.stringify({ ...changes, ...part }));
  const { mutate, isPending, error } = useMutation({
    // Read again, so that what another window has saved meanwhile stays.
    mutationFn: async () =>
      client.setPreferences({ ...(await client.getPreferences()), ...changes }),
    onSuccess: async () => {
      // The screen takes its language from the status.
      await reload(queries, ['status']);
      saveDisplay(theme);
      onClose();
    },
  });

  return (
    <Form
      submitLabel={common.save}
      isPending={isPending}
      error={error}
      onSubmit={mutate}
      onCancel={onClose}
    >
      <Field label={texts.language} hint={texts.languageHint}>
        {(control) => (
          <select
            {...control}
            value={preferences.language ?? ''}
            onChange={(event) => change({ language: event.target.value })}
          >
            <option value="">{texts.automatic}</option>
            {available.map(({ tag, name, isModelTranslated }) => (
              <option key={tag} value={tag} lang={tag}>
                {isModelTranslated ? texts.modelTranslated(name) : name}
              </option>
            ))}
            {/* Another client may have saved a regional tag, and a host may have dropped a language. */}
            {saved.language && !available.some(({ tag }) => tag === saved.language) && (
              <option>{saved.language}</option>
            )}
          </select>
        )}
      </Field>
      <h3>{texts.answers}</h3>
      <Segmented
        label={texts.style}
        options={texts.styles}
        value={preferences.style}
        onChange={(style) => change({ style })}
      />
      <Segmented
        label={texts.responseLength}
        options={texts.responseLengths}
        value={preferences.responseLength}
        onChange={(responseLength) => change({ responseLength })}
      />
      <Segmented
        label={texts.addressForm}
        options={texts.addressForms}
        value={preferences.addressForm}
        onChange={(addressForm) => change({ addressForm })}
      />
      <Field
        label={texts.customInstructions}
        hint={texts.customInstructionsHint}
        errors={fieldErrorsOf(error).customInstructions}
      >
        {(control) => (
          <textarea
            {...control}
            rows={2}
            dir="auto"
            onInput={limit}
            value={preferences.customInstructions}
            onChange={(event) => change({ customInstructions: event.target.value })}
          />
        )}
      </Field>
      <h3>{texts.device}</h3>
      <Segmented
        label={texts.theme}
        options={{ auto: texts.automatic, light: texts.light, dark: texts.dark }}
        value={theme}
        onChange={setTheme}
      />
    </Form>
  );
}
