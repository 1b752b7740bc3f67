import type { KeyboardEvent } from 'react';
import { isInputMethodKey } from './input-method';

export const TOUCH_SCREEN = '(pointer: coarse)';

function isEnter(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !isInputMethodKey(event);
}

/**
 * Whether the key sends a message. A touch keyboard has no other key for a new line, so there Enter
 * sends only with Ctrl or ⌘, which a tablet's real keyboard has.
 */
export function isSendKey(event: KeyboardEvent): boolean {
  if (!isEnter(event) || event.shiftKey) return false;
  return event.ctrlKey || event.metaKey || !matchMedia(TOUCH_SCREEN).matches;
}

/** Enter starts a line in a text area, so Ctrl+Enter or ⌘+Enter sends the form around it. */
export function submitOnModifiedEnter(event: KeyboardEvent): void {
  if (!isEnter(event) || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  (event.target as Element).closest('form')?.requestSubmit();
}
