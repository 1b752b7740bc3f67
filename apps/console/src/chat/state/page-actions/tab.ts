import type { ActionResultRequest } from 'nest-assistant/client';
import { tabStorage } from '../../../shell/browser-storage';
import { newMessageId } from '../message-id';

const KEY = 'nest-assistant.tab';
const SHARED = Symbol.for(KEY);
/** A download also announces that the page is being left, and then it stays. */
const LEAVING_MS = 10_000;

/** An action that this tab has begun, and whose answer the server does not have yet. */
export interface Begun {
  baseUrl: string;
  conversationId: string;
  outcome: ActionResultRequest;
}

/**
 * What one document hands to the next in the same tab. It is in `sessionStorage` only between the
 * two, because a duplicated tab gets a copy of that storage and must not pass for the original.
 */
export class Tab {
  id = newMessageId();
  /** By invocation id. */
  unanswered = new Map<string, Begun>();
  private leavingAt = -Infinity;

  constructor() {
    this.arrive();
    addEventListener('pageshow', ({ persisted }) => persisted && this.arrive());
    addEventListener('pagehide', () =>
      tabStorage.setItem(KEY, JSON.stringify([this.id, [...this.unanswered]])),
    );
  }

  /** Another document is being loaded, and what the model asks for next is meant for that one. */
  get isLeaving(): boolean {
    return Date.now() - this.leavingAt < LEAVING_MS;
  }

  /** Only from the first action on, since this listener keeps some browsers from caching a page. */
  watchForLeaving(): void {
    addEventListener('beforeunload', this.leave);
  }

  private readonly leave = () => {
    this.leavingAt = Date.now();
  };

  private arrive(): void {
    const handed = tabStorage.getItem(KEY);
    tabStorage.removeItem(KEY);
    this.leavingAt = -Infinity;
    if (!handed) return;
    const [id, unanswered] = JSON.parse(handed) as [string, [string, Begun][]];
    this.id = id;
    this.unanswered = new Map(unanswered);
  }
}

/** One for the document, also where the widget and the React hooks each bring this module. */
export function thisTab(): Tab {
  return ((window as { [SHARED]?: Tab })[SHARED] ??= new Tab());
}
