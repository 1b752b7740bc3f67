import type { KeyboardEvent as ReactKeyboardEvent } from 'react';

type KeyEvent = KeyboardEvent | ReactKeyboardEvent;

/** The `keyCode` of a key that an input method has taken. */
const TAKEN = 229;

/**
 * Whether the key picks, confirms or cancels the text of an input method, as for Japanese. Safari
 * ends the composition before it reports that key, and Android's keyboards may never start one,
 * so only the `keyCode` tells there.
 */
export function isInputMethodKey(event: KeyEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Safari gives no other sign.
  const { isComposing, keyCode } = 'nativeEvent' in event ? event.nativeEvent : event;
  return isComposing || keyCode === TAKEN;
}

/**
 * Listens for `keydown` in the capture phase, around fields. No handler inside then sees an input
 * method's key, and the browser neither sends a form nor closes a dialog for it.
 */
export function leaveKeyToInputMethod(event: KeyEvent): void {
  if (!isInputMethodKey(event)) return;
  event.stopPropagation();
  const wouldSubmit = event.key === 'Enter' && event.target instanceof HTMLInputElement;
  if (wouldSubmit || event.key === 'Escape') event.preventDefault();
}
