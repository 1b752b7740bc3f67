import type { Run } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { useAgent } from '../../shell/use-status';
import { useThreadTexts } from '../texts';

/** Who or what started the run, or who asked for it to be tried again. */
export function useRunTitle(run: Run): string {
  const texts = useThreadTexts().runs;
  const starter = useStarter(run);
  if (!run.retryOf) return texts.startedBy(starter);
  return run.retryAskedBy?.name ? texts.retriedBy(run.retryAskedBy.name) : texts.bareRetry;
}

/** What the title leaves out: the run that it retries, and the people behind a trigger. */
export function RunOrigin({ run }: { run: Run }) {
  const { locale } = useTexts();
  const texts = useThreadTexts().runs;
  const starter = useStarter(run);
  const { retryOf, triggerId } = run;
  // With seconds, since the attempts at one run can follow each other within a minute.
  const timeOf = (at: string) =>
    new Date(at).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'medium' });
  const sentences = [
    retryOf && texts.retryOf(timeOf(retryOf.createdAt), starter),
    triggerId && run.initiators.length > 0 && texts.onBehalfOf(namesOf(run, locale)),
  ].filter(Boolean);
  return sentences.length > 0 && <p className="area-note">{sentences.join(' ')}</p>;
}

function useStarter(run: Run): string {
  const { locale } = useTexts();
  const texts = useThreadTexts().runs;
  const { trigger, triggerId } = run;
  const otherAgent = useAgent(trigger?.name ?? '');
  if (triggerId === null) return namesOf(run, locale) || texts.someone;
  if (trigger?.type === 'hand-off' || trigger?.type === 'consultation')
    return texts.agent(otherAgent.displayName);
  const nouns: Partial<Record<string, string>> = texts.triggers;
  return texts.named(nouns[trigger?.type ?? ''] ?? texts.trigger, trigger?.name ?? triggerId);
}

function namesOf({ initiators }: Run, locale: string): string {
  return new Intl.ListFormat(locale).format(initiators.map(({ name }) => name));
}
