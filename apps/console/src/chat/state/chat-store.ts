import type { QueryClient } from '@tanstack/react-query';
import {
  addUserMessage,
  applyTurnEvent,
  type Approval,
  type AssistantClient,
  AssistantClientError,
  type AssistantStatus,
  type ClientContext,
  type Conversation,
  type Decision,
  type Message,
  type Question,
  type RatingRequest,
  type RefusalCode,
  type UploadedFile,
} from 'nest-assistant/client';
import { type Attachment, Attachments } from './attachments';
import { ConversationCache } from './conversation-cache';
import type { Drafts } from './drafts';
import { joinHistory, withOlder } from './history';
import { type Attempt, type ChatId, editOf, MessageDrafts } from './message-drafts';
import { hasArrivedBefore, newMessageId } from './message-id';
import { ActionRunner, type ActionSource } from './page-actions/action-runner';
import { expectAccepted } from './receipt';
import { TurnStreams } from './turn-streams';

/** The host's page, when the chat is embedded in one. */
export interface HostPage extends ActionSource {
  /** It also brings the place of the drafts up to date. */
  context: () => Promise<ClientContext | undefined>;
  onTurnEnd: (conversationId: string) => void;
}

/** A conversation, or the agent of a new chat. */
type Recipient = { id: string } | { agentId: string };

export interface Outgoing {
  text: string;
  /** It was typed, and is no suggestion or repeat. */
  isDraft: boolean;
  /** Those of the message that this replaces. Any other message takes the unsent files of its chat. */
  files?: UploadedFile[];
  replacesMessageId?: string;
}

/**
 * Everything that changes a conversation. It outlives the components, so an answer keeps streaming
 * into the query cache while the person looks at another chat.
 */
export class ChatStore {
  readonly streams: TurnStreams;
  readonly messages: MessageDrafts;
  readonly attachments: Attachments;
  /** Known once the status has been read. */
  actorId?: string;
  private readonly cache: ConversationCache;
  private readonly actions?: ActionRunner;
  /** The hub reports a deletion before the page has left the chat, which would flash an error. */
  private readonly deleting = new Set<string>();

  constructor(
    readonly client: AssistantClient,
    readonly queries: QueryClient,
    readonly drafts: Drafts,
    private readonly page?: HostPage,
  ) {
    this.messages = new MessageDrafts(drafts);
    this.attachments = new Attachments(client, drafts);
    this.cache = new ConversationCache(queries);
    this.streams = new TurnStreams(this.cache, page?.onTurnEnd);
    this.actions = page && new ActionRunner(client, this.cache, this.streams, page);
  }

  async status(signal: AbortSignal): Promise<AssistantStatus> {
    const status = await this.client.status({ signal });
    if (status.enabled) {
      this.actorId = status.actor.id;
      this.attachments.maxBytes = status.limits.maxFileBytes;
      this.attachments.belongTo(keyOfPerson(status.actor));
      this.drafts.belongTo(keyOfPerson(status.actor));
      this.actions?.resume();
    }
    return status;
  }

  async load(id: string, signal: AbortSignal): Promise<Conversation> {
    const loaded = await this.client.getConversation(id, {}, { signal });
    const cached = this.cache.get(id);
    if (cached && cached.status !== loaded.status) void this.cache.refreshList();
    return joinHistory(cached, loaded);
  }

  /** One page of earlier messages, or as many as it takes to reach the message `until`. */
  async loadOlder({ id }: { id: string }, until?: Pick<Message, 'sequence'>): Promise<void> {
    do {
      const shown = this.cache.get(id);
      const first = shown?.messages[0];
      if (!first || !shown.hasOlderMessages || (until && first.sequence <= until.sequence)) return;
      const older = await this.client.getConversation(id, { before: first.sequence });
      // The transcript may have come to begin elsewhere in the meantime.
      this.cache.update(id, (now) =>
        now.messages[0]?.id === first.id ? withOlder(older, now) : now,
      );
    } while (until);
  }

  async rename(id: string, newTitle: string): Promise<void> {
    const { title } = await this.client.renameConversation(id, newTitle);
    this.cache.update(id, (conversation) => ({ ...conversation, title }));
    await this.cache.refreshList();
  }

  async delete(id: string): Promise<void> {
    this.deleting.add(id);
    try {
      await this.client.deleteConversation(id);
      this.messages.forget(id);
      this.attachments.remove(id, this.attachments.of(id));
      await this.cache.refreshList();
      this.cache.remove(id);
    } finally {
      this.deleting.delete(id);
    }
  }

  /**
   * Resolves once the server has the message, with the id of its chat. Sending it again after a
   * failure never doubles it. If the host's page has moved on since it was typed, nothing is sent,
   * and neither if one of its files is refused or removed on the way.
   */
  async send(to: Recipient, message: Outgoing): Promise<string | undefined> {
    const { text, isDraft, files, replacesMessageId } = message;
    const { place } = this.messages;
    const chatId = 'id' in to ? to.id : undefined;
    const unsent = files ? [] : this.attachments.of(chatId);
    const clientContext = withTimeZone(await this.page?.context());
    if (isDraft && place !== this.messages.place) return undefined;

    const known = files ?? unsent.map(({ uploaded }) => uploaded);
    const form = chatId && replacesMessageId ? editOf(chatId) : chatId;
    const attempt = await this.attemptAt(to, message, known, this.messages.attemptOf(form, place));
    const remember = (next: Attempt | undefined) => this.messages.setAttempt(form, next, place);
    remember(attempt);
    const { conversationId } = attempt;
    attempt.files ??= files ?? (await this.attachments.uploadAll(chatId, unsent, conversationId));
    if (!attempt.files) {
      if (!chatId) await this.discard(conversationId, unsent);
      return undefined;
    }

    remember(attempt);
    try {
      await this.deliver(attempt, clientContext, () => remember(undefined));
    } catch (error) {
      if (hasCode(error, 'assistant-conversation-not-found')) remember(undefined);
      if (hasCode(error, 'assistant-file-not-found'))
        this.attachments.forgetUploads(chatId, unsent);
      if (!chatId && hasCode(error, 'assistant-images-not-supported'))
        await this.discard(conversationId, unsent);
      if (!hasArrivedBefore(error)) throw error;
    }
    remember(undefined);
    this.attachments.removeSent(chatId, unsent);
    if (isDraft) this.messages.removeSent(chatId, text, place);
    return conversationId;
  }

  /** Puts `text`, with the files of `message`, in the place of that message and of all that followed. */
  async edit(id: string, message: Message, text: string): Promise<void> {
    const files = message.parts.filter((part) => part.type === 'file');
    await this.send({ id }, { text, files, isDraft: false, replacesMessageId: message.id });
  }

  /** Refused if the answer that is shown here is no longer the last. */
  async retry(id: string): Promise<void> {
    const shown = this.cache.get(id)?.messages.findLast(({ role }) => role === 'assistant');
    const clientContext = withTimeZone(await this.page?.context());
    await this.streams.follow(id, () =>
      this.client.retry(id, {
        expectedMessageId: shown?.id,
        clientContext,
        page: this.actions?.declare(id),
        onDisconnect: 'continue',
      }),
    );
  }

  /** `null` takes the rating back. */
  async rate(id: string, message: Message, request: RatingRequest | null): Promise<void> {
    const rating = request ? await this.client.rate(id, message.id, request) : undefined;
    if (!request) await this.client.removeRating(id, message.id);
    // A fetch that is under way may have read the rating from before.
    await this.cache.cancelFetch(id);
    this.cache.update(id, (conversation) => ({
      ...conversation,
      messages: conversation.messages.map((one) =>
        one.id === message.id ? { ...one, rating } : one,
      ),
    }));
    void this.cache.refresh(id);
  }

  /** For when the page has given other options, which may hold the token that was missing. */
  retryFailedQueries(): void {
    void this.queries.invalidateQueries({ predicate: ({ state }) => state.status === 'error' });
  }

  /** Hands the unsent text and files of one chat to another. */
  moveDraft(from: ChatId, to: ChatId): void {
    this.messages.move(from, to);
    this.attachments.move(from, to);
  }

  decide(id: string, approval: Approval, decision: Decision): Promise<void> {
    return this.streams.follow(id, () =>
      this.client.decide(id, approval, { ...decision, onDisconnect: 'continue' }),
    );
  }

  answer(id: string, question: Question, choice: string): Promise<void> {
    return this.streams.follow(id, () =>
      this.client.answer(id, question, { choice, onDisconnect: 'continue' }),
    );
  }

  /** Tells the host's page of a change that came from this conversation, but from none of its turns. */
  reportChange(id: string): void {
    this.page?.onTurnEnd(id);
  }

  /** Follows a turn that began elsewhere, or before a reload. */
  join(id: string): Promise<void> {
    return this.streams.join(id, (signal) => this.client.join(id, { signal }));
  }

  async stop(id: string): Promise<void> {
    await this.client.cancel(id);
    if (!this.streams.isOpen(id)) await this.catchUp(id);
  }

  /** Fetches what has changed on the server: in one conversation, or in any. */
  async catchUp(changedId?: string): Promise<void> {
    const ids = (changedId ? [changedId] : this.cache.ids()).filter((id) => !this.deleting.has(id));
    await Promise.allSettled([
      this.cache.refreshList(),
      ...ids.map((id) =>
        this.streams.isOpen(id) ? this.addIncomingMessages(id) : this.cache.refresh(id),
      ),
    ]);
  }

  /** The earlier attempt, if this is the same message again. */
  private async attemptAt(
    to: Recipient,
    { text, replacesMessageId }: Outgoing,
    files: (UploadedFile | undefined)[],
    last?: Attempt,
  ): Promise<Attempt> {
    const agentId = 'agentId' in to ? to.agentId : undefined;
    const hasSameFiles =
      last?.files?.length === files.length &&
      last.files.every(({ id }, index) => id === files[index]?.id);
    const hasSamePlace = last?.agentId === agentId && last?.replacesMessageId === replacesMessageId;
    if (hasSameFiles && hasSamePlace && last.text === text) return last;
    const conversationId = 'id' in to ? to.id : await this.emptyChat(to.agentId, last);
    return { text, clientMessageId: newMessageId(), conversationId, agentId, replacesMessageId };
  }

  /** The one that was made for a first message which never arrived, or else a new one. */
  private async emptyChat(agentId: string, last: Attempt | undefined): Promise<string> {
    const made =
      last?.agentId === agentId &&
      (await this.client.getConversation(last.conversationId).catch(() => undefined));
    const chat =
      made && made.messages.length === 0 ? made : await this.client.createConversation({ agentId });
    this.cache.add(chat);
    return chat.id;
  }

  /** Deletes a chat that was made for files, if their message does not go. Its uploads go with it. */
  private async discard(id: string, unsent: Attachment[]): Promise<void> {
    this.attachments.forgetUploads(undefined, unsent);
    // One that cannot be deleted is used for the next attempt.
    await this.delete(id).catch(() => undefined);
  }

  private deliver(
    { conversationId: id, text, files, clientMessageId, replacesMessageId }: Attempt,
    clientContext: ClientContext,
    onReceipt: () => void,
  ): Promise<void> {
    return this.streams.follow(id, async () => {
      const turn = await this.client.send(id, {
        text,
        fileIds: files?.length ? files.map((file) => file.id) : undefined,
        clientMessageId,
        replacesMessageId,
        clientContext,
        page: this.actions?.declare(id),
        onDisconnect: 'continue',
      });
      if (turn.receipt) {
        // The server has answered for this id, and would give the same receipt for it again.
        onReceipt();
        expectAccepted(turn.receipt);
        // No turn starts that would give a copy its id, so the stored message is fetched.
        void this.catchUp(id);
      } else {
        this.cache.update(id, (conversation) => addUserMessage(conversation, { text, files }));
      }
      return turn;
    });
  }

  /** What people, triggers and the application write during a turn is not in its stream. */
  private async addIncomingMessages(id: string): Promise<void> {
    const { messages } = await this.client.getConversation(id);
    for (const data of messages.filter(({ role }) => role !== 'assistant')) {
      const event = { conversationId: id, sequence: 0, type: 'message.added', data } as const;
      this.cache.update(id, (conversation) => applyTurnEvent(conversation, event));
    }
  }
}

export function keyOfPerson({ id, tenantId }: { id: string; tenantId: string | null }): string {
  return JSON.stringify([tenantId, id]);
}

/** A page that names a zone knows better than the browser, as from the person's profile. */
function withTimeZone(context: ClientContext | undefined): ClientContext {
  const timeZone = context?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { ...context, timeZone };
}

export function hasCode(error: unknown, code: RefusalCode): boolean {
  return error instanceof AssistantClientError && error.code === code;
}
