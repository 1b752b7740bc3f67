import type { KeyboardEvent } from 'react';
import { isInputMethodKey } from './input-method';

/** Enter starts a line in a text area, so Ctrl+Enter or ⌘+Enter sends the form around it. */
export function submitOnModifiedEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || isInputMethodKey(event)) return;
  event.preventDefault();
  (event.target as Element).closest('form')?.requestSubmit();
}
