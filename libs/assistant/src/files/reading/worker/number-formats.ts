import type * as Numfmt from 'numfmt';
import type { OfficePackage } from './office-package.js';

/** For the formats that follow the viewer's region, which the file does not name. */
const DATE = 'yyyy-mm-dd';

/** For the formats that are a date in one East Asian region and a time in another. The value tells which. */
const DATE_OR_TIME = `${DATE}" "h:mm:ss`;

/** The formats that a workbook names only by number. */
const BUILT_IN: Partial<Record<string, string>> = {
  ...Object.fromEntries([27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58].map((id) => [id, DATE])),
  ...Object.fromEntries([34, 35, 52, 53, 55, 56].map((id) => [id, DATE_OR_TIME])),
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  5: '$#,##0;($#,##0)',
  6: '$#,##0;($#,##0)',
  7: '$#,##0.00;($#,##0.00)',
  8: '$#,##0.00;($#,##0.00)',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: DATE,
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: `${DATE} hh:mm`,
  32: 'h:mm',
  33: 'h:mm:ss',
  37: '#,##0;(#,##0)',
  38: '#,##0;(#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;(#,##0.00)',
  41: '#,##0;(#,##0);"-"',
  42: '$#,##0;$(#,##0);$"-"',
  43: '#,##0.00;(#,##0.00);"-"',
  44: '$#,##0.00;$(#,##0.00);$"-"',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
  49: '@',
  59: '0',
  60: '0.00',
  61: '#,##0',
  62: '#,##0.00',
  67: '0%',
  68: '0.00%',
  69: '# ?/?',
  70: '# ??/??',
  71: DATE,
  72: 'd-mmm-yy',
  73: 'd-mmm',
  74: 'mmm-yy',
  75: 'h:mm',
  76: 'h:mm:ss',
  77: `${DATE} hh:mm`,
  78: 'mm:ss',
  79: '[h]:mm:ss',
  80: 'mm:ss.0',
  81: DATE,
};

const DAYS_FROM_1900_TO_1904 = 1462;
const DAYS_FROM_1900_TO_1970 = 25_569;
const MS_PER_DAY = 86_400_000;
const OPTIONS = { nbsp: false, dateErrorNumber: true };

/** The format of each cell style, in the order by which cells refer to them. */
export async function formatsIn(office: OfficePackage, path: string): Promise<string[]> {
  const custom = new Map<string, string | undefined>();
  const ids: string[] = [];
  let list = '';
  await office.visit(path, {
    open(name, { numFmtId = '0', formatCode }) {
      if (name === 'numFmts' || name === 'cellXfs') list = name;
      if (name === 'numFmt' && list === 'numFmts') custom.set(numFmtId, formatCode);
      if (name === 'xf' && list === 'cellXfs') ids.push(numFmtId);
    },
    close(name) {
      if (name === list) list = '';
    },
  });
  return ids.map((id) => custom.get(id) ?? BUILT_IN[id] ?? 'General');
}

/** Shows a cell's value as a spreadsheet does. `style` is the cell's index into `formats`. */
export class NumberFormats {
  private readonly styles: ({ format: string; isTime: boolean; hasDay: boolean } | undefined)[];

  constructor(
    private readonly numfmt: typeof Numfmt,
    formats: string[],
    private readonly countsFrom1904: boolean,
  ) {
    this.styles = formats.map((format) => {
      if (/^(general|@|)$/i.test(format) || !numfmt.isValidFormat(format)) return undefined;
      const isTime = numfmt.isDateFormat(format);
      if (!isTime) return { format: withoutRegion(format), isTime, hasDay: false };
      const { year, month, day } = numfmt.getFormatDateInfo(format);
      return { format, isTime, hasDay: year || month || day };
    });
  }

  text(text: string, style: number): string {
    const format = this.styles[style]?.format;
    return format?.includes('@') ? this.format(format, text) : text;
  }

  number(stored: string, style: number): string {
    const value = Number(stored);
    if (!Number.isFinite(value)) return stored;
    const { format, isTime, hasDay } = this.styles[style] ?? {};
    if (format === undefined) return this.general(stored, value);
    if (format === DATE_OR_TIME && value < 1) return this.format('h:mm:ss', value);
    if (hasDay) {
      const shown = format === DATE_OR_TIME && Number.isInteger(value) ? DATE : format;
      return this.format(shown, value + (this.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0));
    }
    if (isTime && value < 0) return `-${this.format(format, -value)}`;
    return this.format(format, value);
  }

  /** For the rare cell that holds its date as ISO 8601 text. */
  date(stored: string, style: number): string {
    const { format, isTime } = this.styles[style] ?? {};
    const serial = Date.parse(stored) / MS_PER_DAY + DAYS_FROM_1900_TO_1970;
    return format && isTime && !Number.isNaN(serial) ? this.format(format, serial) : stored;
  }

  /** Excel shortens a long number to 1.23457E+12, which would lose an article or account number. */
  private general(stored: string, value: number): string {
    if (/^-?[1-9]\d*$/.test(stored)) return stored;
    const isLong = Math.abs(value) >= 1e9 && Math.abs(value) < 1e21;
    return isLong ? String(Number(value.toPrecision(15))) : this.format('General', value);
  }

  private format(format: string, value: string | number): string {
    return this.numfmt.format(format, value, OPTIONS).trim();
  }
}

/** In Excel the region in `[$€-407]` leaves the separators alone. Heeding it would mix 1.234 and 1,234 in a sheet. */
function withoutRegion(format: string): string {
  return format.replace(/\[\$([^\]-]*)-[^\]]*\]/g, '"$1"');
}
