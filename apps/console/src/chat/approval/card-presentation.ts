import type { Approval, Presentation } from 'nest-assistant/client';
import type { Texts } from '../../i18n/texts';
import { memoryChangeOf } from '../memory/memory-change';
import { listArguments } from './argument-labels';

/** The presenter's card, or else one that is made from the arguments. */
export function presentationOf(
  texts: Texts,
  approval: Approval,
  generic: { displayName: string; summary: string },
): Presentation {
  const { steps, presentation, undoOf } = approval;
  const toolDisplayName = presentation?.toolDisplayName ?? generic.displayName;
  const fields = steps ? [] : (presentation?.fields ?? fieldsOf(texts, approval));
  if (undoOf) {
    // Its fields are those of the original, and would contradict the changes that take that back.
    const shown = approval.changes ? [] : fields;
    return { toolDisplayName, summary: texts.undo.summary, fields: shown };
  }
  const change = memoryChangeOf(approval);
  const ownSummary = change ? texts.memory[change].proposed : presentation?.summary;
  const summary = steps ? texts.plan.summary : (ownSummary ?? generic.summary);
  return { toolDisplayName, summary, fields };
}

function fieldsOf(texts: Texts, approval: Approval): Presentation['fields'] {
  const fields = listArguments(approval.arguments ?? {});
  return memoryChangeOf(approval)
    ? fields.map(({ value }) => ({ label: texts.memory.fact, value }))
    : fields;
}
