import { constants, inflateSync } from 'node:zlib';
import type { getDocumentProxy } from 'unpdf';
import { MAX_PAGES } from '../limits.js';
import type { Summary } from '../file-content.js';
import type { Output } from './output.js';
import { damaged, locked, optionalPeer, Refusal, tooComplex } from './refusal.js';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf['getPage']>>;

interface Annotation {
  subtype?: string;
  contentsObj?: { str: string };
  fieldName?: string;
  fieldValue?: string | string[] | null;
}

const MAX_CHECKED_BYTES = 16 * 1024 * 1024;

export async function readPdf(bytes: Buffer, output: Output): Promise<Summary> {
  const unpdf = await optionalPeer('unpdf@1.7', 'PDF', async () => {
    const loaded = await import('unpdf');
    // Later versions fail here on Node 20, which must not pass for a damaged file.
    await loaded.getResolvedPDFJS();
    return loaded;
  });
  const open = (stopAtErrors: boolean): Promise<Pdf> =>
    unpdf.getDocumentProxy(new Uint8Array(bytes), { stopAtErrors });
  const pdf = await open(true).catch((error: unknown) => {
    throw (error as Error).name === 'PasswordException' ? locked('PDF') : error;
  });
  if (pdf.numPages > MAX_PAGES) {
    throw tooComplex(`The PDF has more than ${MAX_PAGES} pages. Send a part of it.`);
  }

  const isGarbled = hasGarbledStream(bytes);
  // PDF.js either stops at a fault or passes over it in silence. It takes both to read on and say so.
  let forgiving: Pdf | undefined;
  let hasText = false;
  for (let number = 1; number <= pdf.numPages; number++) {
    const whole = await pageOf(pdf, number).catch(() => undefined);
    const text = whole ?? (await pageOf((forgiving ??= await open(false)), number));
    const isBlank = /^[\s\p{Cc}]*$/u.test(text);
    hasText ||= !isBlank;
    await output.startSection('page');
    const marks = [
      whole === undefined && `[Page ${number} could not be read in full. Text may be missing.]`,
      isGarbled && '[The PDF is damaged in places. Text on this page may be missing or wrong.]',
    ].filter(Boolean);
    const shown = isBlank ? `[Page ${number} has no text. It may be blank, or a scan.]` : text;
    await output.write([shown, ...marks.slice(0, 1)].join('\n'));
  }
  if (!hasText && (forgiving || isGarbled)) throw damaged('PDF');
  if (!hasText) {
    throw new Refusal(
      'assistant-file-without-text',
      'The PDF has no text. It may be a scan: run text recognition (OCR) on it, or send its pages as images.',
    );
  }
  return { kind: 'text', mediaType: 'application/pdf', unit: 'page' };
}

/** PDF.js passes over a wrong checksum, and reads what is left of the stream. The page that a stream belongs to is not known here. */
function hasGarbledStream(bytes: Buffer): boolean {
  if (bytes.includes('/Encrypt')) return false;
  const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_CHECKED_BYTES };
  let from = 0;
  for (let end = bytes.indexOf('endstream'); end >= 0; end = bytes.indexOf('endstream', from)) {
    const start = bytes.indexOf('stream', from);
    const head = bytes.toString('latin1', Math.max(from, start - 1024), start + 16);
    from = end + 'endstream'.length;
    const dictionary = head.slice(head.lastIndexOf(' obj') + 1);
    const isDeflated = /\/Filter\s*\[?\s*\/FlateDecode/.test(dictionary);
    const opening = /^stream\r?\n/.exec(bytes.toString('latin1', start, start + 8));
    if (!opening || !isDeflated || /\/Subtype\s*\/Image/.test(dictionary)) continue;
    const stream = bytes.subarray(start + opening[0].length, end);
    try {
      // An empty stream is only its line end.
      if (stream.length > 2) inflateSync(stream, options);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'Z_DATA_ERROR') return true;
    }
  }
  return false;
}

async function pageOf(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const text = `${await textOf(page)}\n${await annotationsOf(page)}`.trim();
  page.cleanup();
  return text;
}

async function textOf(page: Page): Promise<string> {
  const { items } = await page.getTextContent();
  return items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
}

/** What was filled in on a form, typed onto the page or noted beside it is no part of the page's text. */
async function annotationsOf(page: Page): Promise<string> {
  const annotations = (await page.getAnnotations()) as Annotation[];
  // A field comes once for each of its buttons.
  const fields = annotations.flatMap(({ fieldName, fieldValue }) =>
    fieldName && fieldValue?.length ? [`[Field ${fieldName}: ${String(fieldValue)}]`] : [],
  );
  const notes = annotations.flatMap(({ subtype = '', contentsObj }) => {
    const text = contentsObj?.str.trim();
    // A pop-up repeats its note, and the text of a link or a field only describes it.
    if (!text || ['Popup', 'Link', 'Widget'].includes(subtype)) return [];
    return [`[${subtype === 'FreeText' ? 'Typed on the page' : 'Note'}: ${text}]`];
  });
  return [...new Set(fields), ...notes].join('\n');
}
