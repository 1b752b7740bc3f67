import type { AssistantClient, UploadedFile } from 'nest-assistant/client';
import { fitImage } from '../files/images';
import type { Drafts } from './drafts';
import type { ChatId } from './message-drafts';

export const MAX_FILES = 10;

export interface Attachment {
  id: number;
  file: File;
  isScaled?: boolean;
  status: 'waiting' | 'uploading' | 'uploaded' | 'refused';
  /** From 0 to 1. A host's own `fetch` may not tell. */
  progress?: number;
  /** Of a refused file: `too-many`, `too-large`, or what its upload failed with. */
  error?: unknown;
  /** Resolves once it is known whether the file may go. */
  checked?: Promise<void>;
  upload?: { conversationId: string; leaving: AbortController; done: Promise<void> };
  uploaded?: UploadedFile;
}

const NONE: Attachment[] = [];

/** The files of unsent messages. Those of the new chat wait here until sending creates that chat. */
export class Attachments {
  maxBytes = Infinity;
  private readonly lists = new Map<string, Attachment[]>();
  private readonly awaited = new Set<ChatId>();
  private lastId = 0;

  constructor(
    private readonly client: AssistantClient,
    private readonly drafts: Drafts,
  ) {}

  /** Each change gives a new list, of the same objects. */
  of(chatId: ChatId): Attachment[] {
    return this.lists.get(this.keyOf(chatId)) ?? NONE;
  }

  /** Whether a message waits for them. */
  areAwaited(chatId: ChatId): boolean {
    return this.awaited.has(chatId);
  }

  add(chatId: ChatId, files: File[]): void {
    for (const file of files) {
      const item: Attachment = { id: ++this.lastId, file, status: 'refused' };
      this.set(chatId, [...this.of(chatId), item]);
      this.admit(chatId, item);
    }
  }

  /** Checks a new or refused file, and uploads it if its chat exists. */
  admit(chatId: ChatId, item: Attachment): void {
    if (this.of(chatId).filter(({ status }) => status !== 'refused').length >= MAX_FILES)
      return this.change(chatId, item, { error: 'too-many' });
    this.reset(chatId, item);
    item.checked = fitImage(item.file).then((file) => {
      if (file !== item.file) this.change(chatId, item, { file, isScaled: true });
      if (file.size > this.maxBytes)
        this.change(chatId, item, { status: 'refused', error: 'too-large' });
    });
    if (chatId) void this.upload(chatId, item, chatId);
  }

  remove(chatId: ChatId, items: Attachment[]): void {
    for (const { upload, uploaded } of items) {
      upload?.leaving.abort();
      // The server sweeps an unsent upload that could not be deleted.
      if (upload && uploaded)
        this.client.files.remove(upload.conversationId, uploaded.id).catch(() => undefined);
    }
    this.removeSent(chatId, items);
  }

  removeSent(chatId: ChatId, items: Attachment[]): void {
    this.set(
      chatId,
      this.of(chatId).filter((item) => !items.includes(item)),
    );
  }

  move(from: ChatId, to: ChatId): void {
    const items = this.of(from);
    this.remove(from, items);
    this.add(
      to,
      items.map(({ file }) => file),
    );
  }

  /** Their uploads are gone, so the next attempt to send makes new ones. */
  forgetUploads(chatId: ChatId, items: Attachment[]): void {
    for (const item of items) if (item.status !== 'refused') this.reset(chatId, item);
  }

  /** `undefined` if one is refused or removed, since the message may make no sense without it. */
  async uploadAll(
    chatId: ChatId,
    items: Attachment[],
    conversationId: string,
  ): Promise<UploadedFile[] | undefined> {
    this.awaited.add(chatId);
    this.drafts.notify();
    await Promise.all(items.map((item) => this.upload(chatId, item, conversationId)));
    this.awaited.delete(chatId);
    this.drafts.notify();
    const kept = items.filter((item) => this.of(chatId).includes(item));
    const files = kept.flatMap(({ uploaded }) => uploaded ?? []);
    return files.length === items.length ? files : undefined;
  }

  private upload(chatId: ChatId, item: Attachment, conversationId: string): Promise<void> {
    if (item.upload?.conversationId === conversationId) return item.upload.done;
    const leaving = new AbortController();
    const send = async () => {
      await item.checked;
      if (item.status === 'refused' || !this.of(chatId).includes(item)) return;
      this.change(chatId, item, { status: 'uploading', progress: undefined, uploaded: undefined });
      const uploaded = await this.client.files.upload(conversationId, item.file, {
        signal: leaving.signal,
        onProgress: (progress) => this.change(chatId, item, { progress }),
      });
      this.change(chatId, item, { status: 'uploaded', uploaded });
    };
    const done = send().catch((error: unknown) =>
      this.change(chatId, item, { status: 'refused', error }),
    );
    item.upload = { conversationId, leaving, done };
    return done;
  }

  private reset(chatId: ChatId, item: Attachment): void {
    this.change(chatId, item, { status: 'waiting', upload: undefined, uploaded: undefined });
  }

  private change(chatId: ChatId, item: Attachment, change: Partial<Attachment>): void {
    Object.assign(item, change);
    this.set(chatId, [...this.of(chatId)]);
  }

  private set(chatId: ChatId, items: Attachment[]): void {
    this.lists.set(this.keyOf(chatId), items);
    this.drafts.notify();
  }

  /** Like unsent text, they are not for the next person who signs in. */
  private keyOf(chatId: ChatId): string {
    return this.drafts.keyOf(chatId ?? '');
  }
}
