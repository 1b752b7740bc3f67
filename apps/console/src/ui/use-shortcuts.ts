import { useEffect, useEffectEvent } from 'react';
import { isInputMethodKey } from './input-method';

/** Where a key is for typing, or for a form. */
const OCCUPIED = 'form, dialog, textarea, input:not([type="checkbox"])';

const OF_ANOTHER_SCRIPT = /^(?!\p{sc=Latin})[\p{L}\p{M}]+$/u;

/** On a layout without Latin letters, such as Russian, a key counts as what a US keyboard has there. */
function nameOf({ key, code }: KeyboardEvent): string {
  const isByPlace = OF_ANOTHER_SCRIPT.test(key) && code.startsWith('Key');
  return (isByPlace ? code.slice('Key'.length) : key).toLowerCase();
}

/** Single keys, by their lowercase `key`. Holding one down acts once, since it may approve something. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[nameOf(event)];
    if (!action || event.repeat || event.defaultPrevented || isInputMethodKey(event)) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.target as Element).closest(OCCUPIED) || document.querySelector('dialog[open]'))
      return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => handle(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}
