import type { Summary } from '../file-content.js';
import { OfficePackage } from './office-package.js';
import type { Output } from './output.js';
import { Refusal } from './refusal.js';

/** Tells a document from a workbook, and both from any other archive, by the root of the main part. */
export async function readOffice(bytes: Buffer, output: Output): Promise<Summary> {
  const office = await OfficePackage.open(bytes);
  const parts = await office.relationshipsOf('');
  const main =
    parts.find(({ type }) => type === 'officeDocument')?.path ??
    ['word/document.xml', 'xl/workbook.xml'].find((path) => office.has(path));
  if (!main?.toLowerCase().endsWith('.xml')) throw new Refusal('assistant-file-type-unknown');

  let root: string | undefined;
  await office.visit(main, { open: (name) => (root ??= name) });
  switch (root) {
    case 'document':
      return (await import('./docx.js')).readDocx(office, main, output);
    case 'workbook':
      return (await import('./xlsx.js')).readXlsx(office, main, output);
    case undefined:
      throw new Error('The main part is no XML.');
    default:
      throw new Refusal('assistant-file-type-unknown');
  }
}
