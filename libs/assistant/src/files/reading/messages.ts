import type { RefusalCode } from '../../wire.js';

/** The one argument of the process that reads a file. The bytes follow on its standard input. */
export interface Job {
  extension: string;
  maxBytes: number;
}

export type Summary =
  | { kind: 'image'; mediaType: string; width: number; height: number }
  | { kind: 'text'; mediaType: string; unit?: 'page' | 'sheet' };

/** What that process answers. Text comes in pieces, so that no message holds up the host. */
export type Message =
  | { type: 'started' }
  | { type: 'section'; title?: string }
  | { type: 'text'; text: string }
  | { type: 'done'; summary: Summary }
  | { type: 'refused'; code: RefusalCode; message?: string };
