import type { ClientContext } from 'nest-assistant/client';
import type { AssistantChatElement } from './public-types';

/** Asks the host's page what the person is looking at, and says when that has become another place. */
export class PageWatcher {
  private asked = 0;
  private answered = 0;
  private place?: string;

  constructor(
    private readonly element: AssistantChatElement,
    private readonly onMove: (place: string) => void,
  ) {}

  /** A fault in the page should not cost a person their message, nor hide it. */
  async look(): Promise<ClientContext | undefined> {
    const number = ++this.asked;
    try {
      const context = await this.element.pageContext?.();
      this.arrive(number, this.placeOf(context));
      return context;
    } catch (error) {
      console.error('The page context failed, so messages go without it.', error);
      this.arrive(number, this.place ?? this.placeOf(undefined));
      return undefined;
    }
  }

  /**
   * A page need not announce a change, so it is also asked when the person turns to the chat.
   * Gives the function that stops it.
   */
  watch(): () => void {
    const stopping = new AbortController();
    const { signal } = stopping;
    const look = () => void this.look();
    // A router has drawn its next page only after the event.
    const lookSoon = () => void setTimeout(look);
    const { navigation } = window as { navigation?: EventTarget };
    // After a link or a page action the focus is still in the chat, and the page's data comes late.
    const lookBeforeFirstLetter = (event: Event) => {
      if ((event.composedPath()[0] as HTMLTextAreaElement).value === '') look();
    };
    this.element.addEventListener('beforeinput', lookBeforeFirstLetter, { signal });
    this.element.addEventListener('assistant-turn-end', lookSoon, { signal });
    this.element.addEventListener('focusin', look, { signal });
    this.element.addEventListener('pointerenter', look, { signal });
    window.addEventListener('popstate', lookSoon, { signal });
    navigation?.addEventListener('currententrychange', lookSoon, { signal });
    return () => stopping.abort();
  }

  /** A slow answer must not undo a later one. */
  private arrive(number: number, place: string): void {
    if (number < this.answered) return;
    this.answered = number;
    if (place === this.place) return;
    this.place = place;
    this.onMove(place);
  }

  /** Titles and labels change while a page stays the same. The server forgives what is malformed. */
  private placeOf(context: ClientContext | undefined): string {
    const entities = JSON.stringify(context?.entities, ['type', 'id']);
    return JSON.stringify([this.element.id, context?.route, entities]);
  }
}
