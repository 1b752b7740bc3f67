import type { AgentFields } from 'nest-assistant/client';
import type { fieldErrorsOf } from '../../ui/field';
import { SelectField, TextField } from '../parts/fields';
import { Section } from '../parts/layout';
import type { Edit } from '../parts/use-edit';
import { useAdminTexts } from '../texts';

type Suggestion = NonNullable<AgentFields['suggestions']>[number];

/** One with several languages shows its first, and keeps the others as long as that line stays the same. */
function lineOf(suggestion: Suggestion): string {
  return typeof suggestion === 'string' ? suggestion : (Object.values(suggestion)[0] ?? '');
}

/** The form keeps blank lines, or no one could begin a new line. */
export function withoutBlankLines(changes: Partial<AgentFields>): Partial<AgentFields> {
  return {
    ...changes,
    suggestions: changes.suggestions?.filter((each) => lineOf(each).trim() !== ''),
    pageActions: changes.pageActions?.map((name) => name.trim()).filter(Boolean),
  };
}

interface Props {
  edit: Edit<AgentFields>;
  errors: ReturnType<typeof fieldErrorsOf>;
}

/** Only for an administrator's agent. One of the code has these as the code says. */
export function ChatFields({ edit: { values, set }, errors }: Props) {
  const texts = useAdminTexts().chatSettings;
  const { canChat = null, suggestions = [], pageActions = [] } = values;
  const suggestionOn = (line: string) => suggestions.find((each) => lineOf(each) === line) ?? line;
  return (
    <Section title={texts.title}>
      <SelectField
        label={texts.offered}
        errors={errors.canChat}
        options={[
          ['null', texts.offeredByDefault],
          ['true', texts.offeredAlways],
          ['false', texts.offeredNever],
        ]}
        value={String(canChat)}
        onChange={(choice) => set({ canChat: JSON.parse(choice) as boolean | null })}
      />
      <TextField
        label={texts.suggestions}
        hint={texts.suggestionsHint}
        rows={3}
        errors={errors.suggestions}
        value={suggestions.map(lineOf).join('\n')}
        onChange={(text) => set({ suggestions: text.split('\n').map(suggestionOn) })}
      />
      <TextField
        label={texts.pageActions}
        hint={texts.pageActionsHint}
        rows={2}
        errors={errors.pageActions}
        value={pageActions.join('\n')}
        onChange={(text) => set({ pageActions: text.split('\n') })}
      />
    </Section>
  );
}
