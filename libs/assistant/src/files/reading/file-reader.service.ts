import { Injectable } from '@nestjs/common';
import { AssistantError, Lifecycle, orAbort, Settings } from '../../platform/index.js';
import type { FileContent, Section, Summary, TextSink } from './file-content.js';
import { MB } from './limits.js';
import { Line } from './line.js';
import { readInProcess } from './reading-process.js';

export type { FileContent, Section, Summary, TextSink } from './file-content.js';

export interface FileToRead {
  name: string;
  /** Called once it is this file's turn, so that files which wait take no memory. */
  open(): Promise<AsyncIterable<Uint8Array> | Iterable<Uint8Array>>;
  signal?: AbortSignal;
  /** Whose file it is, such as a `personKey`. Owners take turns, and files without one share a turn. */
  owner?: string;
}

const MAX_SMALL_BYTES = MB;

/** Finds what kind of file it is, and its text. It throws an `AssistantError` that names why it cannot. */
@Injectable()
export class FileReader {
  private readonly smallFiles = new Line(2);
  /** One at a time bounds the memory, and a line of their own keeps them from holding up the rest. */
  private readonly largeFiles = new Line(1);
  private readonly readings = new Map<AbortController, Promise<unknown>>();
  private isClosed = false;

  constructor(
    private readonly settings: Settings,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('disconnect', () => this.close());
  }

  async read(file: FileToRead): Promise<FileContent> {
    const sections: Section[] = [];
    let section: Section;
    const summary = await this.readInto(file, {
      startSection({ title }) {
        section = title === undefined ? { text: '' } : { title, text: '' };
        sections.push(section);
      },
      write(piece) {
        section.text += piece;
      },
    });
    return summary.kind === 'image' ? summary : { ...summary, sections };
  }

  /** For text that is only stored. Whole texts of 20 MB pile up in the heap until the next full collection. */
  async readInto(file: FileToRead, sink: TextSink): Promise<Summary> {
    if (this.isClosed) throw new AssistantError('assistant-shutting-down');
    const stop = new AbortController();
    const signal = file.signal ? AbortSignal.any([file.signal, stop.signal]) : stop.signal;
    const reading = this.readInTurn(file, sink, signal);
    this.readings.set(stop, reading);
    try {
      return await reading;
    } finally {
      this.readings.delete(stop);
    }
  }

  /** A file's size is not known beforehand, so one that turns out to be large changes lines. */
  private async readInTurn(
    file: FileToRead,
    sink: TextSink,
    signal: AbortSignal,
  ): Promise<Summary> {
    const { name, owner = '' } = file;
    const extension = /\.([a-z]{1,10})$/i.exec(name)?.[1]?.toLowerCase() ?? '';
    const job = { extension, maxBytes: this.settings.limits.maxFileBytes };
    const head: Uint8Array[] = [];
    const rest = chunksOf(file);
    const read = (): Promise<Summary> => readInProcess(job, joined(head, rest), sink, signal);
    try {
      const summary = await this.smallFiles.run(owner, signal, async () => {
        for (let size = 0; size <= MAX_SMALL_BYTES;) {
          const next = await orAbort(rest.next(), signal);
          if (next.done) return read();
          head.push(next.value);
          size += next.value.length;
        }
        return undefined;
      });
      return summary ?? (await this.largeFiles.run(owner, signal, read));
    } finally {
      // Closes the source. One that hangs must not hold up the answer.
      rest.return().catch(() => undefined);
    }
  }

  private async close(): Promise<void> {
    this.isClosed = true;
    for (const stop of this.readings.keys()) {
      stop.abort(new AssistantError('assistant-shutting-down'));
    }
    await Promise.allSettled(this.readings.values());
  }
}

async function* chunksOf(file: FileToRead): AsyncGenerator<Uint8Array, void, void> {
  yield* await file.open();
}

async function* joined<T>(head: T[], rest: AsyncIterable<T>): AsyncGenerator<T> {
  yield* head.splice(0);
  yield* rest;
}
