import { abbreviate, toSingleLine } from '../platform/index.js';

const MAX_NAME_CHARS = 200;
const EXTENSION = /\.\w{1,10}$/;
/** They turn text round, so that a name can show another ending than it has. */
const DIRECTION_CONTROLS = /[\u202A-\u202E\u2066-\u2069]/g;

/** The last part of a path, on one line. A long one loses its middle, and keeps its extension. */
export function toFileName(given: string): string {
  const last = given.split(/[/\\]/).at(-1) ?? '';
  const name = toSingleLine(last.replace(DIRECTION_CONTROLS, '')).normalize();
  if (/^\.*$/.test(name)) return 'file';
  const [extension = ''] = EXTENSION.exec(name) ?? [];
  const stem = name.slice(0, name.length - extension.length);
  return abbreviate(stem, MAX_NAME_CHARS - extension.length) + extension;
}
