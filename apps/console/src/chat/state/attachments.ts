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
  /** Of a refused file: `too-many`, `too-large`, `unreadable`, or what its upload failed with. */
  error?: unknown;
  /** Known once an image has been scaled down. */
  isAllowed?: Promise<boolean>;
  upload?: { conversationId: string; leaving: AbortController };
  uploaded?: UploadedFile;
}

const NONE: Attachment[] = [];

/** The files of unsent messages. Those of the new chat wait here until sending creates that chat. */
export class Attachments {
  maxBytes = Infinity;
  private readonly lists = new Map<ChatId, Attachment[]>();
  private readonly awaited = new Set<ChatId>();
  private lastId = 0;
  private owner?: string;

  constructor(
    private readonly client: AssistantClient,
    private readonly drafts: Drafts,
  ) {}

  /** Like unsent text, they are not for the next person who signs in. Those from before the first stay. */
  belongTo(owner: string): void {
    if (owner !== (this.owner ?? owner)) this.lists.clear();
    this.owner = owner;
  }

  /** Each change gives a new list, of the same objects. */
  of(chatId: ChatId): Attachment[] {
    return this.lists.get(chatId) ?? NONE;
  }

  /** Whether a message waits for them. */
  areAwaited(chatId: ChatId): boolean {
    return this.awaited.has(chatId);
  }

  add(chatId: ChatId, files: File[]): void {
    this.append(
      chatId,
      files.map((file) => ({ id: ++this.lastId, file, status: 'waiting' })),
    );
  }

  /** Checks a new or refused file, and uploads it if its chat exists. */
  admit(chatId: ChatId, item: Attachment): void {
    if (this.of(chatId).filter(({ status }) => status !== 'refused').length >= MAX_FILES) {
      this.change(chatId, item, { error: 'too-many' });
      return;
    }
    this.reset(chatId, item);
    item.isAllowed = fitImage(item.file).then((file) => {
      if (file !== item.file) this.change(chatId, item, { file, isScaled: true });
      if (file.size <= this.maxBytes) return true;
      this.change(chatId, item, { status: 'refused', error: 'too-large' });
      return false;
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
    this.append(to, items);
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
    const areKept = () => items.every((item) => this.of(chatId).includes(item));
    const isUnderWay = ({ status }: Attachment) => status === 'waiting' || status === 'uploading';
    this.awaited.add(chatId);
    this.drafts.notify();
    do {
      // Also one that has been tried again in the meantime.
      for (const item of items) void this.upload(chatId, item, conversationId);
      if (items.some(isUnderWay)) await this.nextChange();
    } while (areKept() && items.some(isUnderWay));
    this.awaited.delete(chatId);
    this.drafts.notify();
    const files = items.flatMap(({ uploaded }) => uploaded ?? []);
    return areKept() && files.length === items.length ? files : undefined;
  }

  private nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const stop = this.drafts.subscribe(() => {
        stop();
        resolve();
      });
    });
  }

  private append(chatId: ChatId, items: Attachment[]): void {
    for (const item of items) {
      // It counts towards the limit only once it is admitted.
      item.status = 'refused';
      this.set(chatId, [...this.of(chatId), item]);
      this.admit(chatId, item);
    }
  }

  private async upload(chatId: ChatId, item: Attachment, conversationId: string): Promise<void> {
    if (item.status === 'refused' || item.upload?.conversationId === conversationId) return;
    this.reset(chatId, item);
    const leaving = new AbortController();
    const { signal } = leaving;
    item.upload = { conversationId, leaving };
    const change = (next: Partial<Attachment>) => signal.aborted || this.change(chatId, item, next);
    if (!(await item.isAllowed) || !this.of(chatId).includes(item)) return;
    change({ status: 'uploading', progress: undefined });
    try {
      const onProgress = (progress: number) => change({ progress });
      const uploaded = await this.client.files.upload(conversationId, item.file, {
        signal,
        onProgress,
      });
      change({ status: 'uploaded', uploaded });
    } catch (error) {
      change({ status: 'refused', error: (await isReadable(item.file)) ? error : 'unreadable' });
    }
  }

  private reset(chatId: ChatId, item: Attachment): void {
    item.upload?.leaving.abort();
    this.change(chatId, item, { status: 'waiting', upload: undefined, uploaded: undefined });
  }

  private change(chatId: ChatId, item: Attachment, change: Partial<Attachment>): void {
    Object.assign(item, change);
    this.set(chatId, [...this.of(chatId)]);
  }

  private set(chatId: ChatId, items: Attachment[]): void {
    this.lists.set(chatId, items);
    this.drafts.notify();
  }
}

/** A browser reports a folder, or a file that has changed since it was picked, as a failure of the network. */
function isReadable(file: File): Promise<boolean> {
  return file.arrayBuffer().then(
    () => true,
    () => false,
  );
}
