import { once } from 'node:events';
import type { Unit } from '../file-content.js';
import type { Message } from '../messages.js';
import { tooComplex } from './refusal.js';

const PIECE_CHARS = 32 * 1024;

/** Resolves when the host is ready for more. */
export async function tell(message: Message): Promise<void> {
  process.send?.(message);
  await once(process, 'message');
}

/** Takes the text of a file, cleans it, holds it to the limit and sends it to the host. */
export class Output {
  /** Whether there has been anything but white space. */
  hasText = false;
  private unsent = '';
  private chars = 0;

  constructor(private readonly maxChars: number) {}

  /** Refuses a file early, before text that is bound to be too long has been put together. */
  requireRoom(chars: number): void {
    if (this.chars + chars <= this.maxChars) return;
    const limit = this.maxChars.toLocaleString('en');
    throw tooComplex(`The file has more than ${limit} characters of text. Send a part of it.`);
  }

  async startSection(unit?: Unit, title?: string): Promise<void> {
    await this.endSection();
    await tell({ type: 'section', unit, title: title && clean(title) });
  }

  async write(text: string): Promise<void> {
    this.requireRoom(text.length);
    this.chars += text.length;
    this.unsent += text;
    while (this.unsent.length > PIECE_CHARS) {
      // A piece must not end inside a line break or a surrogate pair.
      const last = this.unsent.charAt(PIECE_CHARS - 1);
      const isOpen = last === '\r' || /[\ud800-\udbff]/.test(last);
      const end = isOpen ? PIECE_CHARS - 1 : PIECE_CHARS;
      await this.send(this.unsent.slice(0, end));
      this.unsent = this.unsent.slice(end);
    }
  }

  async endSection(): Promise<void> {
    // Old Windows programs end a file with Ctrl-Z.
    while (this.unsent.endsWith('\x1a')) this.unsent = this.unsent.slice(0, -1);
    if (this.unsent) await this.send(this.unsent);
    this.unsent = '';
  }

  private async send(piece: string): Promise<void> {
    const text = clean(piece);
    this.hasText ||= /\S/.test(text);
    await tell({ type: 'text', text });
  }
}

function clean(text: string): string {
  return text.replaceAll('\0', '').replace(/\r\n?/g, '\n').toWellFormed();
}
