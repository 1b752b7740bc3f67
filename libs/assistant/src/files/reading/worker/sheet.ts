import type { NumberFormats } from './number-formats.js';
import type { Attributes, XmlVisitor } from './office-package.js';

/** The cells of a row that show something. Two lists take far less memory than an object for each. */
export interface Row {
  number: number;
  columns: number[];
  texts: string[];
}

/** Collects the runs of a string, without the phonetic hints that East Asian text has among them. */
export class RichText implements XmlVisitor {
  private collected = '';
  private isInText = false;
  private isInHint = false;

  open(name: string): void {
    if (name === 'rPh') this.isInHint = true;
    this.isInText = name === 't' && !this.isInHint;
  }

  text(text: string): void {
    if (this.isInText) this.collected += text;
  }

  close(name: string): void {
    if (name === 'rPh') this.isInHint = false;
    this.isInText = false;
  }

  take(): string {
    const text = unescaped(this.collected);
    this.collected = '';
    return text;
  }
}

/** Collects a worksheet's cells from its XML. */
export class Sheet implements XmlVisitor {
  readonly rows: Row[] = [];
  readonly merged: string[] = [];
  readonly hiddenRows: number[] = [];
  readonly hiddenColumns: string[] = [];
  private readonly inline = new RichText();
  private row: Row = { number: 0, columns: [], texts: [] };
  private column = 0;
  private cell?: { attributes: Attributes; value: string; formula?: string };
  private element = '';
  private chars = 0;

  constructor(
    private readonly strings: string[],
    private readonly formats: NumberFormats,
    private readonly requireRoom: (chars: number) => void,
  ) {}

  open(name: string, attributes: Attributes): void {
    this.element = name;
    const { r, ref, hidden, min, max } = attributes;
    // A row or a cell that does not say where it is follows the one before it.
    if (name === 'c') {
      this.column = r ? columnNumber(r) : this.column + 1;
      this.cell = { attributes, value: '' };
    } else if (this.cell) {
      if (name === 'f') this.cell.formula = '';
      this.inline.open(name);
    } else if (name === 'row') {
      this.row = { number: r ? Number(r) : this.row.number + 1, columns: [], texts: [] };
      this.column = 0;
      if (isTrue(hidden)) this.hiddenRows.push(this.row.number);
    } else if (name === 'col' && isTrue(hidden)) {
      const ends = new Set([min, max].map((end) => columnName(Number(end))));
      this.hiddenColumns.push([...ends].join(':'));
    } else if (name === 'mergeCell' && ref) {
      this.merged.push(ref);
    }
  }

  text(text: string): void {
    if (!this.cell) return;
    if (this.element === 'v') this.cell.value += text;
    else if (this.element === 'f') this.cell.formula = (this.cell.formula ?? '') + text;
    else this.inline.text(text);
  }

  close(name: string): void {
    this.element = '';
    this.inline.close(name);
    if (name !== 'c' || !this.cell) return;
    const { attributes, value, formula } = this.cell;
    this.cell = undefined;
    const text = this.shown(attributes, value, formula);
    if (text === '') return;
    this.requireRoom((this.chars += text.length));
    if (this.row.columns.length === 0) this.rows.push(this.row);
    this.row.columns.push(this.column);
    this.row.texts.push(text);
  }

  private shown({ t: type, s }: Attributes, value: string, formula?: string): string {
    const style = Number(s ?? 0);
    if (type === 'inlineStr' || type === 'str') {
      const text = this.inline.take() || unescaped(value);
      return text && this.formats.text(text, style);
    }
    const stored = value.trim();
    if (stored === '') {
      // Programs that write workbooks leave the results for a spreadsheet to work out.
      if (formula === undefined) return '';
      return formula ? `[not calculated: =${formula}]` : '[not calculated]';
    }
    switch (type) {
      case 's': {
        const text = this.strings[Number(stored)];
        if (text === undefined) throw new Error('A shared string is missing.');
        return text && this.formats.text(text, style);
      }
      case 'b':
        return isTrue(stored) ? 'TRUE' : 'FALSE';
      case 'e':
        return stored;
      case 'd':
        return this.formats.date(stored, style);
      default:
        return this.formats.number(stored, style);
    }
  }
}

export function isTrue(value: string | undefined): boolean {
  return value === '1' || value === 'true';
}

export function columnName(column: number): string {
  if (!(column > 0)) return '';
  return columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26));
}

function columnNumber(address: string): number {
  let column = 0;
  for (const letter of /[a-z]{1,3}/i.exec(address)?.[0] ?? '') {
    column = 26 * column + parseInt(letter, 36) - 9;
  }
  return column;
}

/** A workbook writes a character that XML cannot hold as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_match, code: string) =>
    String.fromCharCode(parseInt(code, 16)),
  );
}
