import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { HostCode, scopeOf } from '../core/host/host-code.service.js';
import { languageOf } from '../core/localized.js';
import { cleanText } from '../core/text.js';
import type { Presentation } from '../core/wire.js';
import type { Admitted } from '../tools/calls/tool-admission.service.js';
import { isSensitive } from '../tools/calls/tool-call-view.js';
import { displayNameOf } from '../tools/catalog/catalog-tool.js';

const PRESENTER_TIMEOUT_MS = 2000;
const MAX_CARD_CHARS = 16_000;

const text = (maxChars: number): z.ZodType<string> =>
  z.union([z.string().max(maxChars), z.number()]).transform((value) => cleanText(String(value)));

/** A card that is too large is replaced, not cut: half an explanation could mislead. */
const presentationSchema = z
  .object({
    toolDisplayName: text(200),
    summary: text(4000),
    fields: z
      .array(z.object({ label: text(200), value: text(4000) }))
      .max(30)
      .default([]),
  })
  .refine((card) => JSON.stringify(card).length <= MAX_CARD_CHARS, 'The card is too large.');

@Injectable()
export class Presenters {
  constructor(private readonly hostCode: HostCode) {}

  async present({ tool, input, setting }: Admitted): Promise<Presentation | null> {
    const { presenter } = tool;
    if (presenter === undefined) return null;
    const generic = {
      toolDisplayName: displayNameOf(tool, setting.locale),
      summary:
        languageOf(setting.locale) === 'nl'
          ? 'De assistent vraagt je goedkeuring voor deze actie.'
          : 'The assistant asks for your approval of this action.',
      fields: [],
    };
    if (isSensitive(tool.classification) && !presenter.safeForApprovers) return generic;

    const call = {
      source: presenter.where,
      scope: scopeOf(setting.actor),
      timeoutMs: PRESENTER_TIMEOUT_MS,
    };
    const card = await this.hostCode.attempt(call, async (signal) =>
      presentationSchema.parse(await presenter.call(input, { ...setting, signal })),
    );
    return card ?? generic;
  }
}
