import type { getDocumentProxy } from 'unpdf';
import { MAX_PAGES } from '../limits.js';
import type { Summary } from '../file-content.js';
import type { Output } from './output.js';
import { locked, optionalPeer, Refusal, tooComplex } from './refusal.js';

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;

interface Annotation {
  fieldName?: string;
  fieldValue?: string | string[] | null;
}

export async function readPdf(bytes: Buffer, output: Output): Promise<Summary> {
  const unpdf = await optionalPeer('unpdf@1.7', 'PDF', async () => {
    const loaded = await import('unpdf');
    // Later versions fail here on Node 20, which must not pass for a damaged file.
    await loaded.getResolvedPDFJS();
    return loaded;
  });
  const pdf = await unpdf.getDocumentProxy(new Uint8Array(bytes)).catch((error: unknown) => {
    throw (error as Error).name === 'PasswordException' ? locked('PDF') : error;
  });
  if (pdf.numPages > MAX_PAGES) {
    throw tooComplex(`The PDF has more than ${MAX_PAGES} pages. Send a part of it.`);
  }

  let hasText = false;
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const text = `${await textOf(page)}\n${await fieldsOf(page)}`.trim();
    page.cleanup();
    const isBlank = /^[\s\p{Cc}]*$/u.test(text);
    hasText ||= !isBlank;
    await output.startSection('page');
    await output.write(
      isBlank ? `[Page ${number} has no text. It may be blank, or a scan.]` : text,
    );
  }
  if (!hasText) {
    throw new Refusal(
      'assistant-file-without-text',
      'The PDF has no text. It may be a scan: run text recognition (OCR) on it, or send its pages as images.',
    );
  }
  return { kind: 'text', mediaType: 'application/pdf', unit: 'page' };
}

async function textOf(page: Page): Promise<string> {
  const { items } = await page.getTextContent();
  return items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
}

/** What was filled in on a form is no part of the page's text. */
async function fieldsOf(page: Page): Promise<string> {
  const annotations = (await page.getAnnotations()) as Annotation[];
  const lines = annotations.flatMap(({ fieldName, fieldValue }) =>
    fieldName && fieldValue?.length ? [`[Field ${fieldName}: ${String(fieldValue)}]`] : [],
  );
  return [...new Set(lines)].join('\n');
}
