import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { sha256 } from '../../core/hash.js';
import type { InstructionsRecord } from '../../core/instructions-record.js';
import { OptionReader } from '../../core/options/option-reader.service.js';
import { textSchema } from '../agent-definition.schema.js';
import type { Agent } from '../agent.js';
import type { VersionedPreferences } from '../preferences/preferences.repository.js';
import { FIXED_RULES, FIXED_RULES_VERSION } from './fixed-rules.js';
import { styleLayer } from './style-layer.js';

const MAX_CONTEXT_CHARS = 20_000;
const contextSchema = textSchema.pipe(z.string().max(MAX_CONTEXT_CHARS)).optional();

const RULES_LAYER = { version: FIXED_RULES_VERSION, hash: sha256(FIXED_RULES) };

export interface Instructions {
  text: string;
  record: InstructionsRecord;
}

/** Nothing that changes from turn to turn goes in here, so that providers can cache it. */
@Injectable()
export class InstructionComposer {
  private readonly context: string;
  private readonly contextHash: string;

  constructor(options: OptionReader) {
    this.context = options.read('defaultApplicationContext', contextSchema) ?? '';
    this.contextHash = sha256(this.context);
  }

  compose(agent: Agent, preferences: VersionedPreferences, locale: string): Instructions {
    const style = styleLayer(preferences, locale);
    const sections = Object.entries({ application: this.context, agent: agent.instructions, style })
      .filter(([, text]) => text !== '')
      .map(([tag, text]) => `<${tag}>\n${text}\n</${tag}>`);
    const text = [FIXED_RULES, ...sections].join('\n\n');
    const layers = {
      rules: RULES_LAYER,
      application: { version: 0, hash: this.contextHash },
      agent: { version: agent.version, hash: agent.instructionsHash },
      style: { version: preferences.version, hash: sha256(style) },
    };
    return { text, record: { hash: sha256(text), layers } };
  }
}
