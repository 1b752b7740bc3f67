import type { AssistantChatElement } from './public-types';

/** Hands a plain click on a link into the application to the page's `openLink`. */
export function openLinksInPlace(root: ShadowRoot, element: AssistantChatElement): void {
  root.addEventListener('click', (event) => {
    const { button, ctrlKey, metaKey, shiftKey, altKey, defaultPrevented } = event as MouseEvent;
    if (button !== 0 || ctrlKey || metaKey || shiftKey || altKey || defaultPrevented) return;
    // The links that a renderer has made are the page's own, and so is the way to sign in.
    const link = (event.target as Element).closest<HTMLAnchorElement>('a[target]');
    if (!element.openLink || !link || !root.contains(link)) return;
    const { origin, pathname, search, hash } = link;
    if (origin !== location.origin) return;
    if (element.openLink(pathname + search + hash) !== false) event.preventDefault();
  });
}
