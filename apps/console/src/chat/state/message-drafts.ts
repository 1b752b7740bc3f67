import type { UploadedFile } from 'nest-assistant/client';
import type { Drafts } from './drafts';

/** A message that has gone out, and of which it is not known whether it arrived. */
export interface Attempt {
  text: string;
  files?: UploadedFile[];
  clientMessageId: string;
  conversationId: string;
  /** Of a chat that was made for this message. */
  agentId?: string;
  replacesMessageId?: string;
}

interface Entry {
  text: string;
  attempt?: Attempt;
}

/** `undefined` is the new chat. */
export type ChatId = string | undefined;

/** An edit's attempt is kept apart from that of the message which is being written in the same chat. */
export const editOf = (id: string) => `${id}.edit`;

const keyOf = (id: ChatId) => `message.${id ?? 'new'}`;

/** Unsent messages. Each belongs to its chat, and to the place in the host's page where it was typed. */
export class MessageDrafts {
  /** The console has only this one. */
  place = '';

  constructor(private readonly drafts: Drafts) {}

  goTo(place: string): void {
    this.place = place;
    this.drafts.notify();
  }

  get(id: ChatId, place = this.place): string {
    return this.read(id).get(place)?.text ?? '';
  }

  /** An emptied field begins another message, also if that comes to have the same words. */
  set(id: ChatId, text: string, place = this.place): void {
    this.write(id, place, { text, attempt: text ? this.attemptOf(id, place) : undefined });
  }

  attemptOf(id: ChatId, place = this.place): Attempt | undefined {
    return this.read(id).get(place)?.attempt;
  }

  setAttempt(id: ChatId, attempt: Attempt | undefined, place: string): void {
    this.write(id, place, { text: this.get(id, place), attempt });
  }

  /** Takes a sent message out of its draft, and keeps what was typed while it was on its way. */
  removeSent(id: ChatId, sent: string, place: string): void {
    const draft = this.get(id, place).trimStart();
    if (draft.startsWith(sent)) this.set(id, draft.slice(sent.length).trimStart(), place);
  }

  /** Adds one chat's draft to another's, so that neither is lost. */
  move(from: ChatId, to: ChatId): void {
    this.set(to, [this.get(to), this.get(from)].filter(Boolean).join('\n\n'));
    this.set(from, '');
  }

  /** The place where the person last left text in this chat, if there is none here. */
  placeLeft(id: ChatId): string | undefined {
    if (this.get(id) !== '') return undefined;
    return [...this.read(id)].findLast(([, { text }]) => text !== '')?.[0];
  }

  bringFrom(id: ChatId, place: string): void {
    const entry = this.read(id).get(place) ?? { text: '' };
    this.write(id, place, { text: '' });
    this.write(id, this.place, entry);
  }

  forget(id: string): void {
    this.drafts.set(keyOf(id), '');
    this.drafts.set(keyOf(editOf(id)), '');
  }

  private read(id: ChatId): Map<string, Entry> {
    return new Map(JSON.parse(this.drafts.get(keyOf(id)) || '[]') as [string, Entry][]);
  }

  private write(id: ChatId, place: string, entry: Entry): void {
    const entries = [...this.read(id)].filter(([other]) => other !== place);
    if (entry.text || entry.attempt) entries.push([place, entry]);
    this.drafts.set(keyOf(id), entries.length > 0 ? JSON.stringify(entries) : '');
  }
}
