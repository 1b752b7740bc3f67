import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { isAscii } from 'node:buffer';
import type { Summary } from '../file-content.js';
import type { Output } from './output.js';
import { Refusal } from './refusal.js';

const MEDIA_TYPES = new Map([
  ['csv', 'text/csv'],
  ['tsv', 'text/tab-separated-values'],
  ['md', 'text/markdown'],
  ['markdown', 'text/markdown'],
]);

/** With any other code page to choose from, be it Cyrillic or Chinese, some Western files are taken for it. */
const ENCODINGS = [
  'ascii',
  'utf-8',
  'utf-8-sig',
  'utf-16',
  'utf-16-le',
  'utf-16-be',
  'utf-32',
  'cp1252',
];

const SLICE_BYTES = 64 * 1024;
const SAMPLE_BYTES = 4 * SLICE_BYTES;

/** The bell, the backspace and the escape that starts a colour, as a terminal's log has them. */
const TERMINAL_CODES = ['\x07', '\b', '\x1b[', '\x1b]', '\x1b('];

export async function readText(bytes: Buffer, extension: string, output: Output): Promise<Summary> {
  const { encoding } = chardet.detect(tellingPartOf(bytes), { includeEncodings: ENCODINGS });
  if (encoding === null) throw new Refusal('assistant-file-type-unknown');

  // The detector's name for UTF-8 with a byte order mark is UTF-8-SIG.
  const decoder = iconv.getDecoder(encoding.replace(/-sig$/i, ''));
  await output.startSection();
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    await output.write(decoder.write(bytes.subarray(at, at + SLICE_BYTES)));
  }
  await output.write(decoder.end() ?? '');
  await output.endSection();
  if (!output.hasText) throw new Refusal('assistant-file-empty');
  return { kind: 'text', mediaType: MEDIA_TYPES.get(extension) ?? 'text/plain' };
}

/**
 * The detector reads only the start of what it is given, and plain ASCII tells it nothing. It takes a
 * first word such as "BMI" for a signature, a terminal's codes or a closing Ctrl-Z for binary data,
 * and a stray zero or two in a short text for UTF-16.
 */
function tellingPartOf(bytes: Buffer): Buffer {
  let start = 0;
  while (start < bytes.length && isAscii(bytes.subarray(start, start + SLICE_BYTES)))
    start += SLICE_BYTES;
  const part = start < bytes.length ? bytes.subarray(start) : bytes;
  const firstWord = /^[a-z]{2,}/i.exec(part.toString('latin1', 0, 64))?.[0] ?? '';
  const end = Math.min(part.length - (part.at(-1) === 0x1a ? 1 : 0), SAMPLE_BYTES);
  let sample = part.toString('latin1', firstWord.length, end);
  for (const code of TERMINAL_CODES) sample = sample.replaceAll(code, ' '.repeat(code.length));
  if (sample.split('\0', 4).length < 4) sample = sample.replaceAll('\0', ' ');
  return Buffer.from(sample, 'latin1');
}
