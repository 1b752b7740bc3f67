import { AssistantError } from '../core/assistant-error.js';
import type { Limits } from '../core/options/limits.js';
import { isLongerThan } from '../core/text.js';

export function expectWithinLimit(text: string, { maxMessageChars }: Limits): void {
  if (!isLongerThan(text, maxMessageChars)) return;
  const message = `The message has more than ${maxMessageChars} characters.`;
  throw new AssistantError('assistant-message-too-long', { message });
}
