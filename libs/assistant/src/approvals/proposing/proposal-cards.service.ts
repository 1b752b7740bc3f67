import { Injectable } from '@nestjs/common';
import { HostCode, Languages, scopeOf, Settings } from '../../platform/index.js';
import {
  type Admitted,
  type CatalogTool,
  displayNameOf,
  isSensitive,
  type Step,
} from '../../tools/index.js';
import type { Presentation } from '../../wire.js';
import type { DraftProposal, ProposedStep } from '../store/tables.js';
import { cardSchema, type CardWords, fitted } from './card.js';

const PRESENTER_TIMEOUT_MS = 2000;

type Cards = Pick<DraftProposal, 'presentation' | 'presentations'>;

/** Makes the cards of a proposal. One that others may read has a card in each of the host's languages. */
@Injectable()
export class ProposalCards {
  constructor(
    private readonly hostCode: HostCode,
    private readonly settings: Settings,
    private readonly languages: Languages,
  ) {}

  async ofCall({ call, admitted }: Step, isShared: boolean): Promise<Cards> {
    if (!hasCard(admitted.tool) && !admitted.undoes)
      return { presentation: null, presentations: null };
    return this.inEachLanguage(call.locale, isShared, (locale) => {
      const forHost = this.languages.localeForHost({ locale, channel: call.channel });
      return this.cardOf(
        { ...admitted, setting: { ...admitted.setting, locale: forHost } },
        locale,
      );
    });
  }

  /** For a front end that shows no steps. It has a line for each. */
  ofPlan({ call, admitted: plan }: Step, steps: ProposedStep[], isShared: boolean): Promise<Cards> {
    return this.inEachLanguage(call.locale, isShared, async (locale) => {
      const words = this.wordsIn(locale);
      const fields = steps.map((step) => {
        const card = step.presentations?.[locale] ?? step.presentation;
        return { label: card?.toolDisplayName ?? step.displayName, value: card?.summary ?? '' };
      });
      return fitted(
        { toolDisplayName: this.nameOfPlan(plan, locale), summary: words.plan, fields },
        words,
      );
    });
  }

  nameOfPlan({ steps = [] }: Admitted, locale: string): string {
    const words = this.wordsIn(locale);
    const name = words.changes(steps.length);
    return steps[0]?.admitted.undoes ? words.undo(name) : name;
  }

  private wordsIn(locale: string): CardWords {
    return this.languages.serverTextsIn(locale).cards;
  }

  private async inEachLanguage(
    own: string,
    isShared: boolean,
    cardIn: (locale: string) => Promise<Presentation>,
  ): Promise<Cards> {
    if (!isShared) return { presentation: await cardIn(own), presentations: null };
    const cards = await Promise.all(
      [...new Set([...this.settings.locales, own])].map(
        async (locale) => [locale, await cardIn(locale)] as const,
      ),
    );
    const presentations = Object.fromEntries(cards);
    return { presentation: presentations[own] ?? null, presentations };
  }

  private async cardOf(admitted: Admitted, locale: string): Promise<Presentation> {
    const card = await this.presented(admitted, locale);
    if (!admitted.undoes) return card;
    const words = this.wordsIn(locale);
    return fitted({ ...card, toolDisplayName: words.undo(card.toolDisplayName) }, words);
  }

  private async presented(
    { tool, input, setting, request }: Admitted,
    locale: string,
  ): Promise<Presentation> {
    const { presenter } = tool;
    const words = this.wordsIn(locale);
    const generic = {
      toolDisplayName: displayNameOf(tool, locale),
      summary: tool.effect === 'mutation' ? words.change : words.outward,
      fields: [],
    };
    if (!presenter || (isSensitive(tool.classification) && !presenter.safeForApprovers))
      return generic;

    const scope = scopeOf(setting.actor);
    const call = { source: presenter.where, scope, timeoutMs: PRESENTER_TIMEOUT_MS };
    const card = await this.hostCode.attempt(call, async (signal) =>
      cardSchema.parse(await presenter.call(input, { ...setting, signal }, request)),
    );
    if (!card) return generic;
    // A tool that has a name has that one on every screen.
    const { toolDisplayName } = tool.displayName === undefined ? card : generic;
    return fitted({ ...card, toolDisplayName }, words);
  }
}

/** A read is proposed only because it reaches outside, which its card has to say. */
function hasCard({ presenter, effect }: CatalogTool): boolean {
  return presenter !== undefined || effect === 'read-only';
}
