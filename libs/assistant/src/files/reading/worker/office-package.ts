import { posix } from 'node:path';
import { crc32 } from 'node:zlib';
import { Parser } from 'htmlparser2';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { MAX_ARCHIVE_ENTRIES, maxInflatedBytes } from '../limits.js';
import { locked, tooComplex } from './refusal.js';

export type Attributes = Partial<Record<string, string>>;

/** Names come without their prefix, which each program chooses for itself. */
export interface XmlVisitor {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

export interface Relationship {
  id: string;
  /** The last word of its URI, such as `worksheet`. */
  type: string;
  path: string;
}

/** The ZIP archive of XML parts that a DOCX or XLSX file is. */
export class OfficePackage {
  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  /** The declared sizes can be relied on, because reading an entry fails as soon as it outgrows its own. */
  static async open(bytes: Buffer): Promise<OfficePackage> {
    const zip = await fromBufferPromise(bytes, { validateEntrySizes: true });
    if (zip.entryCount > MAX_ARCHIVE_ENTRIES) {
      throw tooComplex(`The file is an archive of more than ${MAX_ARCHIVE_ENTRIES} parts.`);
    }
    const entries = new Map<string, Entry>();
    let inflated = 0;
    for await (const entry of zip.eachEntry()) {
      if (entry.isEncrypted()) throw locked('archive');
      inflated += entry.uncompressedSize;
      entries.set(entry.fileName.toLowerCase(), entry);
    }
    if (inflated > maxInflatedBytes(bytes.length)) {
      throw tooComplex('The file is an archive that inflates to too large a size.');
    }
    return new OfficePackage(zip, entries);
  }

  has(path: string): boolean {
    return this.entries.has(path.toLowerCase());
  }

  get paths(): string[] {
    return [...this.entries.values()].map(({ fileName }) => fileName);
  }

  async bytesOf(path: string): Promise<Buffer> {
    const chunks: Buffer[] = [];
    await this.read(path, (chunk) => chunks.push(chunk));
    return Buffer.concat(chunks);
  }

  /** The parts that a part refers to. Those of `''` are the package's own. */
  async relationshipsOf(part: string): Promise<Relationship[]> {
    const { dir, base } = posix.parse(part);
    const list = posix.join(dir, '_rels', `${base}.rels`);
    const found: Relationship[] = [];
    if (!this.has(list)) return found;
    await this.visit(list, {
      open(name, { Id = '', Type = '', Target = '' }) {
        if (name !== 'Relationship') return;
        const path = posix.resolve('/', dir, Target.replaceAll('\\', '/')).slice(1);
        found.push({ id: Id, type: posix.basename(Type), path });
      },
    });
    return found;
  }

  /** Streams a part, since the XML of a sheet can be far larger than its text. */
  async visit(path: string, visitor: XmlVisitor): Promise<void> {
    let depth = 0;
    const parser = new Parser(
      {
        onopentag(name, attributes) {
          depth++;
          visitor.open?.(localName(name), attributes);
        },
        ontext: (text) => visitor.text?.(text),
        onclosetag(name) {
          depth--;
          visitor.close?.(localName(name));
        },
      },
      { xmlMode: true },
    );
    const decoder = new TextDecoder('utf-8', { fatal: true });
    await this.read(path, (chunk) => parser.write(decoder.decode(chunk, { stream: true })));
    if (depth !== 0) throw new Error('A part breaks off.');
  }

  private async read(path: string, take: (chunk: Buffer) => void): Promise<void> {
    const entry = this.entries.get(path.toLowerCase());
    if (!entry) throw new Error('A part is missing.');
    let checksum = 0;
    for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk as Buffer, checksum);
      take(chunk as Buffer);
    }
    if (checksum !== entry.crc32) throw new Error('A part has the wrong checksum.');
  }
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
