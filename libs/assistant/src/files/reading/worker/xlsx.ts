import type { Summary } from '../file-content.js';
import { formatsIn, NumberFormats } from './number-formats.js';
import { localName, type OfficePackage } from './office-package.js';
import type { Output } from './output.js';
import { optionalPeer } from './refusal.js';
import { columnName, isTrue, RichText, type Row, Sheet } from './sheet.js';
import { tableRow } from './table.js';

const MEDIA_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

interface Workbook {
  tabs: { title: string; id?: string; isHidden: boolean }[];
  countsFrom1904: boolean;
}

/** The parts are read here because read-excel-file gives a cell's value without its number format. */
export async function readXlsx(
  office: OfficePackage,
  main: string,
  output: Output,
): Promise<Summary> {
  const numfmt = await optionalPeer('numfmt', 'XLSX', () => import('numfmt'));
  const { tabs, countsFrom1904 } = await workbookIn(office, main);
  const parts = await office.relationshipsOf(main);
  const [stylesPath, stringsPath] = ['styles', 'sharedStrings'].map(
    (wanted) => parts.find(({ type, path }) => type === wanted && office.has(path))?.path,
  );
  const strings = stringsPath ? await stringsIn(office, stringsPath) : [];
  const styles = stylesPath ? await formatsIn(office, stylesPath) : [];
  const formats = new NumberFormats(numfmt, styles, countsFrom1904);

  for (const { title, id, isHidden } of tabs) {
    const part = parts.find((candidate) => candidate.id === id);
    await output.startSection('sheet', title);
    if (isHidden) await output.write('[This sheet is hidden.]\n');
    if (!part) throw new Error('A sheet is missing.');
    if (part.type === 'chartsheet') {
      await output.write('[This sheet is a chart, and has no cells.]\n');
      continue;
    }
    const sheet = new Sheet(strings, formats, (chars) => output.requireRoom(chars));
    await office.visit(part.path, sheet);
    for (const line of linesOf(sheet)) await output.write(line);
    await output.write(await notesOf(office, part.path));
  }
  return { kind: 'text', mediaType: MEDIA_TYPE, unit: 'sheet' };
}

async function workbookIn(office: OfficePackage, path: string): Promise<Workbook> {
  const workbook: Workbook = { tabs: [], countsFrom1904: false };
  await office.visit(path, {
    open(name, attributes) {
      if (name === 'workbookPr') workbook.countsFrom1904 ||= isTrue(attributes.date1904);
      if (name !== 'sheet') return;
      const { name: title = '', state = 'visible' } = attributes;
      const id = Object.entries(attributes).find(([key]) => localName(key) === 'id')?.[1];
      workbook.tabs.push({ title, id, isHidden: state !== 'visible' });
    },
  });
  if (workbook.tabs.length === 0) throw new Error('The workbook has no sheet.');
  return workbook;
}

async function stringsIn(office: OfficePackage, path: string): Promise<string[]> {
  const strings: string[] = [];
  await eachText(office, path, 'si', (text) => strings.push(text));
  return strings;
}

async function notesOf(office: OfficePackage, sheetPath: string): Promise<string> {
  let notes = '';
  for (const { type, path } of await office.relationshipsOf(sheetPath)) {
    if (type !== 'comments') continue;
    await eachText(office, path, 'comment', (text, cell) => {
      notes += `[Note on ${cell}: ${text.trim()}]\n`;
    });
  }
  return notes;
}

async function eachText(
  office: OfficePackage,
  path: string,
  element: string,
  take: (text: string, cell: string) => void,
): Promise<void> {
  const rich = new RichText();
  let cell = '';
  await office.visit(path, {
    open(name, { ref = '' }) {
      if (name === element) cell = ref;
      rich.open(name);
    },
    text: (text) => rich.text(text),
    close(name) {
      rich.close(name);
      if (name === element) take(rich.take(), cell);
    },
  });
}

function* linesOf({ rows, merged, hiddenRows, hiddenColumns }: Sheet): Generator<string> {
  if (rows.length === 0) {
    yield '[This sheet is empty.]\n';
    return;
  }
  yield* tableOf(rows);
  if (merged.length > 0) yield `[Merged cells: ${merged.join(', ')}]\n`;
  if (hiddenColumns.length > 0) yield `[Hidden columns: ${hiddenColumns.join(', ')}]\n`;
  if (hiddenRows.length > 0) yield `[Hidden rows: ${rangesOf(hiddenRows).join(', ')}]\n`;
}

/** Rows and columns carry their numbers and letters, so the empty ones can be left out. */
function* tableOf(rows: Row[]): Generator<string> {
  const used = new Set<number>();
  let cellCount = 0;
  for (const { columns } of rows) {
    for (const column of columns) used.add(column);
    cellCount += columns.length;
  }
  const isScattered = rows.length * used.size > 10 * cellCount + 1000;
  if (isScattered) {
    yield tableRow(['Cell', 'Value']);
    for (const { number, columns, texts } of rows) {
      for (const [index, column] of columns.entries()) {
        yield tableRow([`${columnName(column)}${number}`, texts[index] ?? '']);
      }
    }
    return;
  }
  const header = [...used].sort((one, other) => one - other);
  yield tableRow(['Row', ...header.map(columnName)]);
  for (const { number, columns, texts } of rows) {
    const cells = new Map(columns.map((column, index) => [column, texts[index]]));
    yield tableRow([String(number), ...header.map((column) => cells.get(column) ?? '')]);
  }
}

function rangesOf(numbers: number[]): string[] {
  const ranges: { first: number; last: number }[] = [];
  for (const number of numbers) {
    const range = ranges.at(-1);
    if (range?.last === number - 1) range.last = number;
    else ranges.push({ first: number, last: number });
  }
  return ranges.map(({ first, last }) => (first === last ? `${first}` : `${first}:${last}`));
}
