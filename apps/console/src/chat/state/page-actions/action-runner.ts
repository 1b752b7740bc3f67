import {
  type ActionRequest,
  type AssistantClient,
  AssistantClientError,
  type Conversation,
  type PageActions,
  type SendingPage,
} from 'nest-assistant/client';
import type { ConversationCache } from '../conversation-cache';
import type { TurnStreams } from '../turn-streams';
import { GONE, INTERRUPTED, outcomeOf, withoutResult } from './outcome';
import { type Begun, thisTab } from './tab';

/** After a reload or a change of route, a page declares its actions a moment after it appears. */
const DECLARING_MS = 3_000;
const LOOK_AGAIN_MS = 100;

/** A widget, or a provider of the React hooks. */
export interface ActionSource {
  baseUrl: string;
  /** Tells it from the others in its tab, also after a reload. */
  name: () => string;
  /** `undefined` while it is not on the page. */
  actions: () => PageActions | undefined;
}

/** The invocation ids that a runner in this document is dealing with, or has dealt with. */
const taken = new Set<string>();
/** Two widgets may have the same name. By conversation, this is the one that sent the message. */
const senders = new Map<string, ActionSource>();

/**
 * Claims, runs and answers the actions that turns wait for. It watches the cache and not the
 * components, so rendering starts nothing. What fails on the way is taken up at the next fetch.
 */
export class ActionRunner {
  constructor(
    private readonly client: AssistantClient,
    private readonly cache: ConversationCache,
    private readonly streams: TurnStreams,
    private readonly source: ActionSource,
  ) {
    cache.onChange((conversation) => this.notice(conversation));
  }

  /** For a message or a retry that is about to go. */
  declare(conversationId: string): SendingPage | undefined {
    const actions = Object.entries(this.source.actions() ?? {}).map(
      ([name, { description, inputSchema }]) => ({ name, description, inputSchema }),
    );
    senders.set(conversationId, this.source);
    return actions.length > 0 ? { id: this.pageId, actions } : undefined;
  }

  /** Answers what the tab's last document began, also in a chat that this one does not show. */
  resume(): void {
    for (const [invocationId, begun] of thisTab().unanswered) {
      if (begun.baseUrl === this.source.baseUrl)
        void once(invocationId, () => this.answer(invocationId, begun));
    }
  }

  private get pageId(): string {
    return `${thisTab().id} ${this.source.name()}`.slice(0, 200);
  }

  private notice({ id, status, pendingAction: request }: Conversation): void {
    if (status !== 'waiting-for-page' || request?.pageId !== this.pageId) return;
    const sender = senders.get(id) ?? this.source;
    if (!this.source.actions() || (sender !== this.source && sender.actions())) return;
    void once(request.invocationId, () => this.carryOut(id, request));
  }

  private async carryOut(conversationId: string, request: ActionRequest): Promise<boolean> {
    const { invocationId, name } = request;
    const tab = thisTab();
    const begun = { baseUrl: this.source.baseUrl, conversationId, outcome: INTERRUPTED };
    const earlier = tab.unanswered.get(invocationId);
    if (earlier || request.isClaimed) return this.answer(invocationId, earlier ?? begun);

    for (let waited = 0; !this.find(name) && waited < DECLARING_MS; waited += LOOK_AGAIN_MS)
      await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
    if (!this.source.actions() || tab.isLeaving) return false;

    await this.client.claimAction(conversationId, request);
    tab.unanswered.set(invocationId, begun);
    tab.watchForLeaving();
    const action = this.find(name);
    begun.outcome = action ? await outcomeOf(action, request.arguments) : GONE;
    return this.answer(invocationId, begun);
  }

  private find(name: string) {
    return Object.entries(this.source.actions() ?? {}).find(([own]) => own === name)?.[1];
  }

  private async answer(invocationId: string, { conversationId: id, outcome }: Begun) {
    const send = (result: Begun['outcome']) =>
      this.client.answerAction(id, { invocationId }, { ...result, onDisconnect: 'continue' });
    try {
      // A stream needs a conversation to write to.
      if (!this.cache.get(id)) this.cache.add(await this.client.getConversation(id));
      await this.streams.follow(id, () =>
        send(outcome).catch((error: unknown) => {
          if (!hasStatus(error, 400, 413)) throw error;
          return send(withoutResult(outcome, 'too large'));
        }),
      );
    } catch (error) {
      // The turn has been stopped, or has its answer already.
      if (!hasStatus(error, 404, 409)) throw error;
    }
    thisTab().unanswered.delete(invocationId);
    return true;
  }
}

/** `deal` says whether it is done with the action. If it is not, or fails, it may be tried again. */
async function once(invocationId: string, deal: () => Promise<boolean>): Promise<void> {
  if (taken.has(invocationId)) return;
  taken.add(invocationId);
  if (await deal().catch(() => false)) return;
  // A failed answer is followed by a fetch at once, which must not set off the next attempt.
  setTimeout(() => taken.delete(invocationId), 1_000);
}

function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof AssistantClientError && statuses.includes(error.status);
}
