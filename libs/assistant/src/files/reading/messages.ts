import type { RefusalCode } from '../../wire.js';
import type { Summary, Unit } from './file-content.js';

/** The one argument of the process that reads a file. The bytes follow on its standard input. */
export interface Job {
  extension: string;
  maxBytes: number;
}

/** What that process answers. Text comes in small pieces, each once the host has asked for the next. */
export type Message =
  | { type: 'started' }
  | { type: 'section'; unit?: Unit; title?: string }
  | { type: 'text'; text: string }
  | { type: 'done'; summary: Summary }
  | { type: 'refused'; code: RefusalCode; message?: string };
