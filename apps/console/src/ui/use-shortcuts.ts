import { useEffect, useLayoutEffect, useRef } from 'react';
import { isInputMethodKey } from './input-method';

/** Where a key is for typing, or for a form. */
const OCCUPIED = 'form, dialog, textarea, select, [contenteditable], input:not([type="checkbox"])';

const OF_ANOTHER_SCRIPT = /^(?!\p{sc=Latin})[\p{L}\p{M}]+$/u;

/** On a layout without Latin letters, such as Russian, a key counts as what a US keyboard has there. */
function nameOf({ key, code }: KeyboardEvent): string {
  const isByPlace = OF_ANOTHER_SCRIPT.test(key) && code.startsWith('Key');
  return (isByPlace ? code.slice('Key'.length) : key).toLowerCase();
}

/** Single keys, by their lowercase `key`. Holding one down acts once, since it may approve something. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  const latest = useRef(actions);
  useLayoutEffect(() => {
    latest.current = actions;
  });
  const hasActions = Object.keys(actions).length > 0;
  useEffect(() => {
    if (!hasActions) return;
    function handle(event: KeyboardEvent) {
      const target = event.target as Element;
      if (target.closest(OCCUPIED) || document.querySelector('dialog[open]')) return;
      if (event.repeat || event.defaultPrevented || isInputMethodKey(event)) return;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const action = latest.current[nameOf(event)];
      if (!action) return;
      event.preventDefault();
      action();
    }
    addEventListener('keydown', handle);
    return () => removeEventListener('keydown', handle);
  }, [hasActions]);
}
