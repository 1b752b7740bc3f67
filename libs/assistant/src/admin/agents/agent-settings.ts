import { isDeepStrictEqual } from 'node:util';
import type { AgentSettings } from '../../agents/agent.js';
import type { AgentFields } from '../../core/wire.js';

/** Only the settings, whatever else `base` and `changes` hold. `null` clears where it may. */
export function settingsOf(
  base: AgentSettings,
  changes: Partial<AgentSettings> = {},
): AgentSettings {
  const {
    displayName = base.displayName,
    description = base.description,
    instructions = base.instructions,
    chatProfile = base.chatProfile,
    toolSelectors = base.toolSelectors,
    autonomy = base.autonomy,
    requiredPolicy = base.requiredPolicy,
  } = changes;
  return {
    displayName,
    description,
    instructions,
    chatProfile,
    toolSelectors: [...toolSelectors],
    autonomy,
    requiredPolicy,
  };
}

export function fieldsOf(settings: AgentSettings, isEnabled: boolean): AgentFields {
  return { ...settingsOf(settings), mcpServerIds: [], isEnabled, run: null };
}

/**
 * Nothing if the settings are the code's, so that turning an agent off does not freeze its texts.
 * The code's policy is left out, since it applies anyway and a deploy may rename it.
 */
export function overrideOf(settings: AgentSettings, code: AgentSettings): AgentSettings | null {
  if (isDeepStrictEqual(settings, settingsOf(code))) return null;
  return settings.requiredPolicy === code.requiredPolicy
    ? { ...settings, requiredPolicy: null }
    : settings;
}
