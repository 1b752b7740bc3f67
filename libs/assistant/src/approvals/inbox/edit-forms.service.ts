import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Mandates } from '../../conversations/index.js';
import { Subjects } from '../../governance/index.js';
import { type Caller, HostCode, scopeOf } from '../../platform/index.js';
import { type Admitted, type CatalogTool, type ToolCall, ToolInvoker } from '../../tools/index.js';
import type { InputField, Presentation } from '../../wire.js';
import { cardSchema } from '../proposing/card.js';
import type { FoundProposal } from '../store/proposals.repository.js';
import { changesOn } from '../story/edit-differences.js';
import { inPlainWords } from '../story/plain-words.js';
import { type FormField, formFieldsOf, valueAt, valuesNear, withValueAt } from './form-fields.js';

/** For all the cards of one form. What has no words of the card's by then keeps the schema's. */
const TIMEOUT_MS = 2000;
const MAX_PRESENTED_CHOICES = 50;

/** The proposal's own arguments, and what the tool makes of others. */
interface Probe {
  given: unknown;
  card?: Presentation;
  /** Nothing if the arguments are not valid with this value. */
  inputWith(field: FormField, value: unknown): Promise<{ input: unknown } | undefined>;
  cardFor(parsed: { input: unknown } | undefined): Promise<Presentation | undefined>;
}

/**
 * Gives an edit form the card's words. A presenter does not say which argument a line of its card
 * shows, so it is run with one argument changed, and the line that changes is that argument's.
 */
@Injectable()
export class EditForms {
  constructor(
    private readonly invoker: ToolInvoker,
    private readonly mandates: Mandates,
    private readonly subjects: Subjects,
    private readonly hostCode: HostCode,
  ) {}

  async fieldsOf(
    { actor, locale }: Caller,
    tool: CatalogTool,
    proposal: FoundProposal,
    call: ToolCall,
  ): Promise<InputField[]> {
    const given: unknown = JSON.parse(proposal.arguments);
    const fields = formFieldsOf(tool.offer.parameters, given);
    const single = fields.filter(({ isInList }) => !isInList);
    const mandate = await this.mandates.forCall(call, actor);
    const own = { source: null, actor, tools: [tool] };
    const admission =
      'authorities' in mandate &&
      (await this.invoker.readmit({ ...call, locale }, proposal.arguments, mandate, own));
    const admitted = admission && admission.verdict === 'admitted' ? admission : undefined;
    const target = admitted?.setting.target;
    const isOwnSubject = proposal.target?.id === proposal.subjectId;
    const name = target?.displayName ?? (isOwnSubject ? proposal.subjectDisplayName : null);
    const subject = tool.subject && proposal.target;

    const onCard = new Map<FormField, Partial<InputField>>();
    const source = tool.presenter?.where ?? tool.where;
    const hostCall = { source, scope: scopeOf(actor), timeoutMs: TIMEOUT_MS };
    await this.hostCode.attempt(hostCall, async (signal) => {
      const probe = this.probeOf(tool, given, admitted, signal);
      if (subject)
        for (const field of single)
          if (await this.namesSubject(field, probe, tool, subject.id))
            field.fixed = name ?? subject.id;
      probe.card = await probe.cardFor(admitted);
      for (const field of single) onCard.set(field, await wordsFor(field, probe));
    });
    return fields.map((field) => {
      const { name, fixed } = field;
      const label = labelOf(field, onCard);
      // A route's `:id` is shown by its subject's name, which "Id" would not describe.
      const isBareId = subject && fixed !== undefined && /(^|› )id$/i.test(label);
      const choices = onCard.get(field)?.choices ?? field.choices;
      return { name, label: isBareId ? inPlainWords(subject.type) : label, choices, fixed };
    });
  }

  private probeOf(
    tool: CatalogTool,
    given: unknown,
    admitted: Admitted | undefined,
    signal: AbortSignal,
  ): Probe {
    return {
      given,
      inputWith: async ({ path }, value) => {
        signal.throwIfAborted();
        const argumentsText = JSON.stringify(withValueAt(given, path, value));
        const asked = { callId: '', name: tool.offer.name, argumentsText };
        const parsed = await this.invoker.rehearse([tool], asked);
        return 'input' in parsed ? parsed : undefined;
      },
      cardFor: async (parsed) => {
        if (!parsed || !admitted || !tool.presenter) return undefined;
        const context = { ...admitted.setting, signal };
        try {
          const card = await tool.presenter.call(parsed.input, context, admitted.request);
          return cardSchema.parse(card);
        } catch {
          // Nobody proposed these arguments, so it is no fault of the presenter's to refuse them.
          return undefined;
        }
      },
    };
  }

  /** Another value there names another subject. If no other is valid, it is enough that it is the id. */
  private async namesSubject(
    field: FormField,
    probe: Probe,
    tool: CatalogTool,
    id: string,
  ): Promise<boolean> {
    const value = valueAt(probe.given, field.path);
    if (typeof value !== 'string' && typeof value !== 'number') return false;
    const other = await inputNear(field, probe);
    try {
      if (other) return this.subjects.referenceTo(tool.subject?.(other.input))?.id !== id;
    } catch {
      return true;
    }
    return String(value) === id;
  }
}

/** The card's, unless that line shows several arguments, or only adds the group that the form has as a heading. */
function labelOf(field: FormField, onCard: Map<FormField, Partial<InputField>>): string {
  const label = onCard.get(field)?.label;
  if (label === undefined) return field.label;
  const isShared = [...onCard].some(
    ([other, words]) => other !== field && other.fixed === undefined && words.label === label,
  );
  const repeatsGroup = field.path.length > 2 && label.endsWith(` › ${field.label}`);
  return isShared || repeatsGroup ? field.label : label;
}

async function inputNear(field: FormField, probe: Probe): ReturnType<Probe['inputWith']> {
  const present = valueAt(probe.given, field.path);
  const others = field.choices?.map((choice) => asValueOf(field, choice.value));
  for (const value of others ?? valuesNear(present, field)) {
    const parsed = !isDeepStrictEqual(value, present) && (await probe.inputWith(field, value));
    if (parsed) return parsed;
  }
  return undefined;
}

function asValueOf({ type }: FormField, choice: unknown): unknown {
  return type === 'array' ? [choice] : choice;
}

async function wordsFor(field: FormField, probe: Probe): Promise<Partial<InputField>> {
  const { card } = probe;
  if (card === undefined) return {};
  const { choices, fixed } = field;
  const present = valueAt(probe.given, field.path);
  if (fixed !== undefined) {
    const line =
      card.fields.find(({ value }) => value === fixed || value === String(present)) ??
      card.fields.find(({ value }) => value.includes(fixed));
    return line ? { label: line.label } : {};
  }
  if (choices && choices.length > 1 && choices.length <= MAX_PRESENTED_CHOICES)
    return wordsForChoices(field, choices, probe);

  const other = await probe.cardFor(await inputNear(field, probe));
  const changed = other ? changesOn(card, other) : [];
  // Several lines may follow from one argument, as a total does from a price.
  const shown = (Array.isArray(present) ? present : [present]).join(', ');
  const label =
    changed.length > 0
      ? (changed.find(({ before }) => before === shown) ?? changed[0])?.label
      : other === undefined && shown !== ''
        ? card.fields.find(({ value }) => value === shown)?.label
        : undefined;
  return label ? { label } : {};
}

async function wordsForChoices(
  field: FormField,
  choices: NonNullable<InputField['choices']>,
  probe: Probe,
): Promise<Partial<InputField>> {
  const cards: (Presentation | undefined)[] = [];
  for (const { value } of choices)
    cards.push(await probe.cardFor(await probe.inputWith(field, asValueOf(field, value))));
  const made = cards.filter((card) => card !== undefined);
  const lineOf = (card: Presentation, wanted: string): string | undefined =>
    card.fields.find(({ label }) => label === wanted)?.value;
  const tellApart = (texts: (string | undefined)[]): boolean =>
    texts.length > 1 && new Set(texts).size === texts.length;
  const label = made
    .flatMap(({ fields }) => fields.map((line) => line.label))
    .find((each) => tellApart(made.map((card) => lineOf(card, each))));
  const texts =
    label === undefined
      ? withoutSharedWords(made.map(({ summary }) => summary))
      : made.map((card) => lineOf(card, label));
  if (!tellApart(texts)) return {};
  return {
    label,
    choices: choices.map((choice, index) => {
      const card = cards[index];
      const text = card && texts[made.indexOf(card)];
      return text && text !== String(choice.value) ? { ...choice, label: text } : choice;
    }),
  };
}

/** What differs between "Mark it as on hold." and "Mark it as done." */
function withoutSharedWords(texts: string[]): string[] {
  const words = texts.map((text) => text.replace(/[.!?]$/, '').split(' '));
  const isShared = (index: number): boolean =>
    words.length > 1 &&
    words.every((each) => each.length > 1 && each.at(index) === words[0]?.at(index));
  while (isShared(0)) for (const each of words) each.shift();
  while (isShared(-1)) for (const each of words) each.pop();
  return words.map((each) => each.join(' '));
}
