import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Summary } from '../file-content.js';
import type { Job } from '../messages.js';
import type { Output } from './output.js';
import { damaged, locked, Refusal } from './refusal.js';

const SIGNATURES = [
  ['png', /^89504e470d0a1a0a/],
  ['jpeg', /^ffd8ff/],
  ['gif', /^474946383[79]61/],
  ['webp', /^52494646.{8}57454250/],
  ['zip', /^504b(0304|0506)/],
  ['compound', /^d0cf11e0a1b11ae1/],
] as const;

type Kind = (typeof SIGNATURES)[number][0] | 'pdf' | 'other';

/** Each reader is loaded only for its kind of file, because loading is most of the work for a small one. */
export async function readFile(bytes: Buffer, job: Job, output: Output): Promise<Summary> {
  if (bytes.length === 0) throw new Refusal('assistant-file-empty');
  const kind = kindOf(bytes);
  switch (kind) {
    case 'compound':
      throw whyNotCompound(bytes);
    case 'pdf': {
      const [{ readPdf }] = await Promise.all([import('./pdf.js'), watchMemory()]);
      return orDamaged('PDF', () => readPdf(bytes, output));
    }
    case 'zip': {
      const [{ readOffice }] = await Promise.all([import('./office.js'), watchMemory()]);
      return orDamaged('Office file or archive', () => readOffice(bytes, output));
    }
    case 'other':
      return (await import('./text.js')).readText(bytes, job.extension, output);
    default: {
      const { readImage } = await import('./image.js');
      return orDamaged('image', async () => readImage(bytes, kind));
    }
  }
}

function kindOf(bytes: Buffer): Kind {
  const start = bytes.toString('hex', 0, 12);
  const [kind] = SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
  // A text may begin with the word "GIF89a", but has no zero byte.
  if (kind && (kind !== 'gif' || bytes.includes(0))) return kind;
  // Viewers allow other bytes before a PDF's header, and a text may mention that header.
  const header = bytes.subarray(0, 1024).indexOf('%PDF-');
  const endsAsPdf = /startxref\s+\d+\s+%%EOF[\s\0]*$/.test(
    bytes.subarray(-1024).toString('latin1'),
  );
  return header === 0 || (header > 0 && endsAsPdf) ? 'pdf' : 'other';
}

/** Office keeps both its old formats and encrypted new ones in this container. Its streams' names tell which. */
function whyNotCompound(bytes: Buffer): Refusal {
  const has = (stream: string): boolean => bytes.includes(Buffer.from(`${stream}\0`, 'utf16le'));
  if (has('EncryptedPackage') || has('EncryptionInfo')) return locked('Office file');
  return new Refusal(
    'assistant-file-format-outdated',
    'The file is in an old Office format, such as .doc or .xls. Save it as DOCX, XLSX or PDF.',
  );
}

/** A reader's own error may quote the file, so it goes no further. */
async function orDamaged(what: string, read: () => Promise<Summary>): Promise<Summary> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof Refusal ? error : damaged(what);
  }
}

/** Only compressed content can take much more memory than its file. */
async function watchMemory(): Promise<void> {
  await once(new Worker(new URL('./watchdog.js', import.meta.url), { execArgv: [] }), 'online');
}
