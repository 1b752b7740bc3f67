import { z } from 'zod';
import {
  AGENT_ID,
  MAX_INSTRUCTION_CHARS,
  MAX_SELECTORS,
  SELECTOR,
} from '../../agents/agent-definition.schema.js';
import { cleanText, isBlank } from '../../core/text.js';
import { because, textField, versionField } from '../fields.js';

const MAX_NAME_CHARS = 200;
const MAX_DESCRIPTION_CHARS = 2000;
const NOT_SELECTORS = 'must be a list of tool ids and prefixes that end in ".*"';

function filledText(maxChars: number): z.ZodType<string> {
  return textField(maxChars).refine((text) => !isBlank(text), because('required', 'is blank'));
}

const name = z.string('must be a name');
const flag = z.boolean('must be true or false');

const essentials = {
  displayName: filledText(MAX_NAME_CHARS),
  instructions: filledText(MAX_INSTRUCTION_CHARS),
  toolSelectors: z
    .array(z.string(NOT_SELECTORS).overwrite(cleanText).regex(SELECTOR), NOT_SELECTORS)
    .refine(
      (selectors) => selectors.length <= MAX_SELECTORS,
      because('too-long', `must have at most ${MAX_SELECTORS} selectors`),
    ),
};

const fieldsSchema = z
  .object({
    ...essentials,
    description: textField(MAX_DESCRIPTION_CHARS).nullable(),
    chatProfile: name,
    requiredPolicy: name.nullable(),
    autonomy: z.enum(['observe', 'propose', 'execute'], 'must be observe, propose or execute'),
    isEnabled: flag,
    mcpServerIds: z
      .array(z.unknown(), 'must be a list')
      .refine((ids) => ids.length === 0, because('not-found', 'names a server that is unknown')),
    run: z.custom<null>((run) => run === null, because('not-allowed', 'must be null')),
  })
  .partial();

export const newAgentSchema = fieldsSchema.extend({
  id: z.string('must be dash-case, in at most 64 characters').regex(AGENT_ID),
  ...essentials,
});

export const agentChangeSchema = fieldsSchema.extend({ expectedVersion: versionField });
export const resetSchema = z.object({ expectedVersion: versionField });
export const deletionSchema = resetSchema.partial();
export const killSwitchSchema = z.object({ engaged: flag });

export const stateSchema = z.object({
  state: z.enum(['active', 'paused', 'off', 'stopped'], 'must be active, paused, off or stopped'),
});
