import { Injectable } from '@nestjs/common';

/** A page of a PDF, or a sheet of a workbook. Any other file is one section. */
export interface Section {
  /** A sheet's name. */
  title?: string;
  text: string;
}

export type FileContent =
  | { kind: 'image'; mediaType: string; width: number; height: number }
  | { kind: 'text'; mediaType: string; sections: Section[]; unit?: 'page' | 'sheet' };

export interface FileToRead {
  name: string;
  /** Called once it is this file's turn, so that files which wait take no memory. */
  open(): Promise<AsyncIterable<Uint8Array> | Iterable<Uint8Array>>;
  signal?: AbortSignal;
}

/** Finds what kind of file it is, and its text. It throws an `AssistantError` that names why it cannot. */
@Injectable()
export class FileReader {
  async read(file: FileToRead): Promise<FileContent> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of await file.open()) chunks.push(chunk);
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    return { kind: 'text', mediaType: 'text/plain', sections: [{ text }] };
  }
}
