import { cleanText, cut, toSingleLine } from '../platform/index.js';
import type { Summary, TextSink } from './reading/file-reader.service.js';
import { TEXT_PIECE_CHARS } from './store/files.repository.js';
import type { FileShape, TextRange } from './store/tables.js';

/** Stores a file's sections as one text while they are read, and never holds more than a piece or two. */
export class TextWriter implements TextSink {
  private readonly sections: (TextRange & { title?: string })[] = [];
  private chars = 0;
  private unstored = '';

  constructor(private readonly store: (start: number, piece: string) => Promise<void>) {}

  async startSection({ unit, title: given }: { unit?: string; title?: string }): Promise<void> {
    const title = given === undefined ? undefined : toSingleLine(given);
    const place = this.sections.length + 1;
    const heading = unit ? `[${unit} ${place}${title ? `: ${title}` : ''}]\n` : '';
    await this.append(place === 1 ? heading : `\n\n${heading}`);
    this.sections.push({ title, start: this.chars, end: this.chars });
  }

  async write(piece: string): Promise<void> {
    await this.append(cleanText(piece));
    const section = this.sections.at(-1);
    if (section) section.end = this.chars;
  }

  async finish(summary: Summary): Promise<FileShape> {
    if (summary.kind === 'image')
      return { kind: 'image', width: summary.width, height: summary.height };
    await this.storeDownTo(0);
    return { kind: 'text', chars: this.chars, unit: summary.unit, sections: this.sections };
  }

  private append(text: string): Promise<void> {
    this.unstored += text;
    this.chars += text.length;
    return this.storeDownTo(TEXT_PIECE_CHARS);
  }

  private async storeDownTo(keptChars: number): Promise<void> {
    while (this.unstored.length > keptChars) {
      const piece = cut(this.unstored, TEXT_PIECE_CHARS);
      await this.store(this.chars - this.unstored.length, piece);
      this.unstored = this.unstored.slice(piece.length);
    }
  }
}
