/** A `ref` in place of `autoFocus`, which works only in React itself and not in the widget's Preact. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
