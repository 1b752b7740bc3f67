export type Unit = 'page' | 'sheet';

/** A page of a PDF, or a sheet of a workbook. Any other file is one section. */
export interface Section {
  /** A sheet's name. */
  title?: string;
  text: string;
}

export type FileContent =
  | { kind: 'image'; mediaType: string; width: number; height: number }
  | { kind: 'text'; mediaType: string; sections: Section[]; unit?: Unit };

/** What a file is, without its text. */
export type Summary =
  | { kind: 'image'; mediaType: string; width: number; height: number }
  | { kind: 'text'; mediaType: string; unit?: Unit };

/** Takes a file's text while it is read. Reading waits for each call, and a refusal may still follow. */
export interface TextSink {
  startSection(section: { unit?: Unit; title?: string }): Promise<void> | void;
  /** A piece never ends inside a surrogate pair. */
  write(piece: string): Promise<void> | void;
}
