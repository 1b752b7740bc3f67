import type { KeyboardEvent } from 'react';

/** Enter starts a line in a text area, so Ctrl+Enter or ⌘+Enter sends the form around it. */
export function submitOnModifiedEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  (event.target as Element).closest('form')?.requestSubmit();
}
