import { useEffect, useEffectEvent } from 'react';

/** Where a key is for typing, or for a form. */
const OCCUPIED = 'form, dialog, textarea, input:not([type="checkbox"])';

/** Single keys, by their lowercase `key`. Holding one down acts once, since it may approve something. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[event.key.toLowerCase()];
    if (!action || event.repeat || event.defaultPrevented) return;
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
