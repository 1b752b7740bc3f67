import { Bookmark } from 'lucide-react';
import type { ToolCallPart } from 'nest-assistant/client';
import { sentenceFor } from '../../i18n/errors';
import { useTexts } from '../../i18n/texts';
import { containDirectionMarks } from '../../ui/direction';
import { MemoryButton } from './memory-button';
import type { MemoryChange } from './memory-change';

/** A change that needed no approval. Only a call that has succeeded is told as done. */
export function MemoryCall({ call, change }: { call: ToolCallPart; change: MemoryChange }) {
  const texts = useTexts();
  const { status, resultCode } = call;
  const { done, running, notDone, unknown } = texts.memory[change];
  const outcomes: Partial<Record<typeof status, string>> = {
    succeeded: done,
    running,
    'awaiting-approval': running,
    unknown,
  };
  return (
    <div className="memory-call">
      <Bookmark />
      <div>
        {outcomes[status] ?? notDone} <bdi>{containDirectionMarks(factOf(call))}</bdi>{' '}
        {resultCode === 'assistant-memory-full' && (
          <strong>{sentenceFor(texts.errors, resultCode)} </strong>
        )}
        <MemoryButton className="link-button">{texts.memory.open}</MemoryButton>
      </div>
    </div>
  );
}

/** The preview is no JSON if it was cut short, and a model may give arguments of any shape. */
function factOf({ argumentsPreview }: ToolCallPart): string {
  try {
    const { text } = JSON.parse(argumentsPreview) as { text: unknown };
    return typeof text === 'string' ? text : '';
  } catch {
    return '';
  }
}
