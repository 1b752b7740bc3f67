import { fork } from 'node:child_process';
import { on } from 'node:events';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { constants, deflateRawSync, deflateSync } from 'node:zlib';
import iconv from 'iconv-lite';
import {
  documentOf,
  paragraph,
  pdfOf,
  workbookOf,
  zipOf,
} from '../../../../../test/e2e/fixtures/office-and-pdf-samples.js';
import { FileReader } from './file-reader.service.js';

const MB = 1024 * 1024;
const base64 = (text) => Buffer.from(text, 'base64');
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

const PNG = base64(
  'iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAAAAAC4HznGAAAAC0lEQVR42mNggAAAAAgAAST8BHIAAAAASUVORK5CYII=',
);
const JPEG = base64(
  '/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAgGBgcGBQgHBwcJCQgKDBQNDAsLDBkSEw8UHRofHh0aHBwgJC4nICIsIxwcKDcpLDAxNDQ0Hyc5PTgyPC4zNDL/wAALCAACAAMBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAACP/EABQQAQAAAAAAAAAAAAAAAAAAAAD/2gAIAQEAAD8AP7//2Q==',
);
/** The same picture, with itself as its thumbnail. */
const PHOTO = Buffer.concat([
  hex('ffd8 ffe1 00'),
  Buffer.of(JPEG.length + 2),
  JPEG,
  JPEG.subarray(2),
]);
const GIF = base64('R0lGODdhAwACAIEAAAAAAAAAAAAAAAAAACwAAAAAAwACAAAIBgABCBwYEAA7');
const WEBP = base64('UklGRiQAAABXRUJQVlA4IBgAAAAwAQCdASoDAAIAAUAmJaQAA3AA/v02aAA=');
/** One page that says "Open to all", encrypted with an owner password only. */
const RESTRICTED_PDF = readFileSync('test/e2e/fixtures/owner-password-only.pdf');

function newReader() {
  let shutDown;
  const settings: any = { limits: { maxFileBytes: 20 * MB } };
  const lifecycle: any = { on: (_stage, step) => (shutDown = step) };
  return { reader: new FileReader(settings, lifecycle), shutDown };
}

const { reader } = newReader();

function read(content, name = 'file'): Promise<any> {
  return reader.read({ name, open: async () => [Buffer.from(content)] });
}

async function textOf(content) {
  return (await read(content)).sections[0].text;
}

describe('text', () => {
  const CSV = 'BMI;name;zip\n21,50;"José ""O’Neil""";00420\n1e3; Größe 5 € ;\n';
  const windows = CSV.replaceAll('\n', '\r\n');

  it.each([
    ['UTF-8', CSV],
    ['UTF-8 with a byte order mark', `\ufeff${windows}`],
    ['UTF-16 LE', Buffer.from(`\ufeff${windows}\x1a`, 'utf16le')],
    ['UTF-16 BE without a mark', Buffer.from(CSV.replaceAll('\n', '\r'), 'utf16le').swap16()],
    [
      'Windows-1252',
      Buffer.from(`${windows.replace('’', '\x92').replace('€', '\x80')}\x1a`, 'latin1'),
    ],
  ])('reads as typed from %s', async (_encoding, content) => {
    expect(await read(content, 'People.CSV')).toEqual({
      kind: 'text',
      mediaType: 'text/csv',
      sections: [{ text: CSV }],
    });
  });

  it.each([
    'Name\nJosé\n',
    'ÉÈÀ çà et là',
    'code,name,price\n007,AÇÃO,12.50\n008,Smith,3.10\n',
    '•••',
  ])('takes the short Western text %j for no other script', async (text) => {
    expect(await textOf(iconv.encode(text, 'cp1252'))).toBe(text);
  });

  it.each(['utf-8', 'cp1252'])(
    'takes a stray zero in %s for no sign of UTF-16',
    async (encoding) => {
      const content = iconv.encode('Notes on café prices\0\n\nPay 5 € to Søren.\n', encoding);
      expect(await textOf(content)).toBe('Notes on café prices\n\nPay 5 € to Søren.\n');
    },
  );

  it("reads a terminal's log with its colours", async () => {
    const log = '\x1b[32mLOG\x1b[39m Started\x1b(B\x1b[m 1%\b\b2%\x07\n'.repeat(20);
    expect(await textOf(log)).toBe(log);
  });

  it('takes a page for plain text, whatever its name or its first word', async () => {
    const page = 'GIF89a %PDF-1.4 <svg><script>alert(1)</script></svg>';
    expect(await read(page, 'logo.svg')).toMatchObject({
      mediaType: 'text/plain',
      sections: [{ text: page }],
    });
  });

  it('gives pieces that split no line break or pair, and hold no zero or half a pair', async () => {
    const pieces: string[] = [];
    const content = Buffer.from(`\ufeffa\0b${'😀\r\nx'.repeat(60_000)}`, 'utf16le');
    await reader.readInto(
      { name: 'long.txt', open: async () => [content] },
      { startSection() {}, write: (piece) => void pieces.push(piece) },
    );
    expect(pieces.length).toBeGreaterThan(5);
    expect(pieces.join('') === `ab${'😀\nx'.repeat(60_000)}`).toBe(true);
    const cell = '<row><c t="str"><v>a_x0000__xD83D_</v></c></row>';
    expect(await textOf(workbookOf({ sheets: [{ name: 'A', rows: cell }] }))).toContain(
      ' a\ufffd ',
    );
  });

  it('reads all of 20 MB, also when only its end tells the encoding', async () => {
    const content = Buffer.alloc(20 * MB, '1,2\n').fill(0xe9, 20 * MB - 4, 20 * MB - 3);
    const text = await textOf(content);
    expect([text.length, text.slice(-4)]).toEqual([20 * MB, 'é,2\n']);
  });
});

it.each([
  ['png', PNG],
  ['jpeg', Buffer.concat([PHOTO, hex('0000 ffda 0102')])],
  ['gif', GIF],
  ['webp', WEBP],
])('knows a %s image by its content', async (type, content) => {
  const expected = { kind: 'image', mediaType: `image/${type}`, width: 3, height: 2 };
  expect(await read(content, 'notes.txt')).toEqual(expected);
});

describe('a PDF', () => {
  it('is read by page, and says which pages have no text', async () => {
    expect(await read(pdfOf(['One', '', 'Three']), 'a.txt')).toEqual({
      kind: 'text',
      mediaType: 'application/pdf',
      unit: 'page',
      sections: [
        { text: 'One' },
        { text: '[Page 2 has no text. It may be blank, or a scan.]' },
        { text: 'Three' },
      ],
    });
  });

  it('says on every page that a checksum is wrong', async () => {
    const stream = deflateSync('BT /F 12 Tf 72 700 Td (Pay 100) Tj ET', { level: 0 });
    stream.write('9', stream.indexOf('100'));
    const mark = '[The PDF is damaged in places. Text on this page may be missing or wrong.]';
    const { sections } = await read(pdfOf([stream, 'Two']));
    expect(sections).toEqual([{ text: `Pay 900\n${mark}` }, { text: `Two\n${mark}` }]);
  });

  it('says which page breaks off, and gives what was typed onto a page or noted on it', async () => {
    const stream = deflateSync('BT /F 12 Tf 72 700 Td (Half) Tj ET /Missing Do');
    const annotations = [
      ['FreeText', 'EUR 900'],
      ['FreeText', 'EUR 900'],
      ['Text', 'Agreed'],
      ['Link', 'Home'],
    ].map(
      ([type, text]) => `<</Subtype/${type}/Rect[130 690 300 715]/DA(/F 12 Tf)/Contents(${text})>>`,
    );
    const pages = ['Amount:', stream];
    const { sections } = await read(pdfOf(pages, '', annotations.join('')));
    expect(sections.map(({ text }) => text)).toEqual([
      `Amount:\n${'[Typed on the page: EUR 900]\n'.repeat(2)}[Note: Agreed]`,
      expect.stringMatching(
        /^Half\n.*\[Page 2 could not be read in full. Text may be missing.\]$/s,
      ),
    ]);
  });

  it('opens if it has only an owner password', async () => {
    expect(await textOf(RESTRICTED_PDF)).toBe('Open to all');
  });
});

it('reads the headings, lists, tables, notes and footer of a document', async () => {
  const item = (text, level) =>
    paragraph(text, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);
  const cell = (xml, properties = '') => `<w:tc><w:tcPr>${properties}</w:tcPr>${xml}</w:tc>`;
  const body = [
    paragraph('Terms', '<w:pStyle w:val="Heading2"/>'),
    paragraph('Cost &lt; 5', '', '<w:footnoteReference w:id="1"/>'),
    item('Order', 0) + item('by mail', 1) + item('Pay', 0),
    `<w:tbl><w:tr>${cell(paragraph('Both'), '<w:gridSpan w:val="2"/>')}</w:tr>`,
    `<w:tr>${cell(paragraph(''))}${cell(paragraph('a|b') + paragraph('c'))}</w:tr></w:tbl>`,
  ];
  const text = await textOf(documentOf(body.join(''), { footnote: 'Net.', footer: 'Draft' }));
  expect(text.split('\n\n')).toEqual([
    '## Terms',
    'Cost < 5[^1]',
    '1. Order\n   - by mail\n2. Pay',
    '| Both | [merged with left] |\n|  | a\\|b<br>c |',
    '[^1]: Net.',
    '[Page footer: Draft]',
  ]);
});

it('loses no text of a document, whatever element holds it', async () => {
  const tag =
    (name) =>
    (...xml) =>
      `<${name}>${xml.join('')}</${name}>`;
  const run = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const term = (name, text) => tag(`m:${name}`)(`<m:r><m:t>${text}</m:t></m:r>`);
  const math =
    tag('m:f')(term('num', 'a+1'), term('den', '2')) +
    term('box', '&lt;') +
    tag('m:sSup')(term('e', 'x'), term('sup', '2'));
  const box = tag('w:drawing')(tag('x:shape')(tag('w:txbxContent')(paragraph('Boxed'))));
  const list = '<w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/>';
  const cases = [
    [run('Pay ') + tag('w:fldSimple')(run('€ 5 &amp; more')), 'Pay € 5 & more'],
    [tag('w:dir')(tag('w:bdo')(run('שלום'), tag('w:del')(run('gone')))), 'שלום'],
    [tag('x:unheardOf')(run('New'), '<w:r><w:cr/></w:r>', run('line')), 'New\nline'],
    [tag('m:oMath')(math), '[Equation: (a+1)/2<x^2]'],
    [tag('w:ruby')(tag('w:rt')(run('やま')), tag('w:rubyBase')(run('山'))), '山(やま)'],
    [tag('mc:AlternateContent')(tag('mc:Choice')(box), tag('mc:Fallback')(box)), 'Boxed'],
    [tag('mc:AlternateContent')(tag('mc:Choice')(run('Only'))), 'Only'],
    [`<w:r><w:fldChar><w:ffData><w:ddList>${list}</w:ddList></w:ffData></w:fldChar></w:r>`, 'Yes'],
    [tag('w:drawing')('<x:chart/>'), '[Chart, not read]'],
  ];
  const prefixes =
    'xmlns:m="urn:math" xmlns:x="urn:other" xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"';
  const cell = (text) => tag('w:tc')(paragraph(text));
  const body = [
    ...cases.map(([xml]) => `<w:p ${prefixes}>${xml}</w:p>`),
    '<w:altChunk/>',
    `<w:tbl><w:tr>${cell('Debit')}${cell('Credit')}</w:tr>`,
    `<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>${cell('20')}</w:tr></w:tbl>`,
  ];
  expect((await textOf(documentOf(body.join('')))).split('\n\n')).toEqual([
    ...cases.map(([, shown]) => shown),
    '[Embedded file, not read]',
    '| Debit | Credit |\n|  | 20 |',
  ]);
});

describe('a workbook', () => {
  async function expectShown(cases, options = {}) {
    const rows = cases.map(([, content, , type = 'n'], index) => {
      const xml = typeof content === 'number' ? `<v>${content}</v>` : content;
      return `<row><c s="${index + 1}" t="${type}">${xml}</c></row>`;
    });
    const sheets = [{ name: 'Cells', rows: rows.join('') }];
    const text = await textOf(workbookOf({ sheets, formats: cases.map(([f]) => f), ...options }));
    expect(text.trim().split('\n').slice(1)).toEqual(
      cases.map(([, , shown], index) => `| ${index + 1} | ${shown} |`),
    );
  }

  it('has its cells read as they are shown', async () => {
    const rich = '<r><t xml:space="preserve">Bold </t></r><r><t>move</t></r><rPh><t>hint</t></rPh>';
    await expectShown(
      [
        [14, 45351, '2024-02-29'],
        ['dd.mm.yyyy hh:mm', 45351.75, '29.02.2024 18:00'],
        ['d mmm yyyy', '<v>2024-02-29T00:00:00Z</v>', '29 Feb 2024', 'd'],
        [18, 0.5625, '1:30 PM'],
        [55, 45351, '2024-02-29'],
        [34, 0.5625, '13:30:00'],
        [52, 45351.75, '2024-02-29 18:00:00'],
        [71, 45351, '2024-02-29'],
        [79, 1.5, '36:00:00'],
        ['[$-107041E]d/m/yyyy', 45351, '29/2/2024'],
        ['00000', 420, '00420'],
        [10, 0.256, '25.60%'],
        ['#,##0.00 [$€-407]', -1234.5, '-1,234.50 €'],
        [3, 1234567, '1,234,567'],
        [0, 4006381333931, '4006381333931'],
        [0, '<f>0.1+0.2</f><v>0.30000000000000004</v>', '0.3'],
        [0, '<f>A1+1</f>', '[not calculated: =A1+1]'],
        [0, '<f>UPPER("a")</f><v>A</v>', 'A', 'str'],
        [0, 0, 'FALSE', 'b'],
        [0, '<v>#DIV/0!</v>', '#DIV/0!', 'e'],
        [0, 0, 'Bold move', 's'],
        [49, '<is><t>007|&#128512;_x000D_\nb</t></is>', '007\\|😀<br>b', 'inlineStr'],
      ],
      { strings: [rich] },
    );
  });

  it('may count its dates, but not its durations, from 1904', async () => {
    const cases = [
      [14, 43889, '2024-02-29'],
      [56, 43889, '2024-02-29'],
      [46, 1.5, '36:00:00'],
      ['h:mm', -0.25, '-6:00'],
    ];
    await expectShown(cases, { date1904: true });
  });

  it('gives every sheet, and the place of every cell', async () => {
    const row = (number, ...columns) =>
      `<row r="${number}">${columns.map((at) => `<c r="${at}${number}"><v>7</v></c>`).join('')}</row>`;
    const diagonal = Array.from(
      { length: 60 },
      (_, at) => `<row>${'<c/>'.repeat(at)}<c><v>7</v></c></row>`,
    );
    const after = '<mergeCells><mergeCell ref="A1:B2"/></mergeCells>';
    const sheets = [
      { name: 'Far', rows: row(1, 'A', 'C') + row(1048576, 'XFD'), after },
      { name: 'R&amp;D', state: 'veryHidden', rows: '<row hidden="1"><c><v>7</v></c></row>' },
      { name: 'Blank' },
      { name: 'Scattered', rows: diagonal.join('') },
    ];
    expect(await read(workbookOf({ sheets }))).toMatchObject({
      unit: 'sheet',
      sections: [
        {
          title: 'Far',
          text: '| Row | A | C | XFD |\n| 1 | 7 | 7 |  |\n| 1048576 |  |  | 7 |\n[Merged cells: A1:B2]\n',
        },
        {
          title: 'R&D',
          text: '[This sheet is hidden.]\n| Row | A |\n| 1 | 7 |\n[Hidden rows: 1]\n',
        },
        { title: 'Blank', text: '[This sheet is empty.]\n' },
        { title: 'Scattered', text: expect.stringMatching(/^\| Cell .*\| BH60 \| 7 \|\n$/s) },
      ],
    });
  });
});

describe('a refusal', () => {
  const compound = (stream) =>
    Buffer.concat([
      hex('d0cf11e0a1b11ae1'),
      Buffer.alloc(504),
      Buffer.from(`${stream}\0`, 'utf16le'),
    ]);
  const key = `<${'ab'.repeat(32)}>`;
  const encryption = `/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`;
  const inflating = () => documentOf(' '.repeat(21 * MB));

  function withFalseSizes(zip) {
    const entry = hex('504b0102');
    for (let at = zip.indexOf(entry); at >= 0; at = zip.indexOf(entry, at + 1)) {
      zip.writeUInt32LE(Math.min(zip.readUInt32LE(at + 24), 5000), at + 24);
    }
    return zip;
  }

  function pdfBomb() {
    const block = deflateRawSync(Buffer.alloc(MB, ' '), { finishFlush: constants.Z_SYNC_FLUSH });
    return pdfOf([Buffer.concat([hex('789c'), ...Array(2000).fill(block)])]);
  }

  function repeatingWorkbook() {
    const rows = '<row><c t="s"><v>0</v></c></row>'.repeat(1000);
    return workbookOf({ sheets: [{ name: 'A', rows }], strings: [`<t>${'x'.repeat(30_000)}</t>`] });
  }

  it.each([
    ['no bytes', () => '', 'empty', /empty/],
    ['only white space', () => '\ufeff \r\n', 'empty', /empty/],
    ['a program', () => hex('7f454c46 02010100 00000000 00000000 03003e00'), 'type-unknown', /PDF/],
    ['another archive', () => zipOf({ 'secret.txt': 'secret' }), 'type-unknown', /PDF/],
    ['a scan', () => pdfOf(['', '']), 'without-text', /scan/],
    ['a document without text', () => documentOf(paragraph('')), 'without-text', /no text/],
    ['a PDF with a password', () => pdfOf(['secret'], encryption), 'locked', /password/],
    ['an encrypted Office file', () => compound('EncryptedPackage'), 'locked', /password/],
    ['an old Office file', () => compound('WordDocument'), 'format-outdated', /Save it as DOCX/],
    ['a broken PDF', () => '%PDF-1.4 secret', 'damaged', /PDF is damaged/],
    [
      'half a document',
      () => documentOf(paragraph('secret')).subarray(0, 600),
      'damaged',
      /Office/,
    ],
    ['half an image', () => PNG.subarray(0, 40), 'damaged', /image/],
    ['half a photo with a whole thumbnail', () => PHOTO.subarray(0, -3), 'damaged', /image/],
    ['a vast image', () => Buffer.from(PNG).fill(0x7f, 16, 24), 'too-complex', /pixels/],
    ['an archive that inflates hugely', inflating, 'too-complex', /inflates/],
    ['one that lies about it', () => withFalseSizes(inflating()), 'damaged', /damaged/],
    ['a PDF that inflates hugely', pdfBomb, 'too-complex', /memory|seconds/],
    ['too much text', repeatingWorkbook, 'too-complex', /25,000,000 characters/],
    ['too many bytes', () => Buffer.alloc(20 * MB + 1), 'too-large', /too large/],
  ])('names the cause for %s', async (_case, content, code, cause) => {
    const error = await read(content(), 'secret.csv').catch((refusal) => refusal);
    expect(error).toMatchObject({
      code: `assistant-file-${code}`,
      message: expect.stringMatching(cause),
    });
    expect(error.message).not.toContain('secret');
  });

  it.each([
    ['unpdf@1.7', pdfOf(['One'])],
    ['mammoth', documentOf(paragraph('One'))],
    ['numfmt', workbookOf({ sheets: [{ name: 'One' }] })],
  ])('names %s where that is not installed', async (peer, content) => {
    const folder = mkdtempSync(join(tmpdir(), 'without-peers-'));
    cpSync('dist/libs/assistant/src/files/reading', folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
    mkdirSync(join(folder, 'node_modules'));
    for (const name of ['node_modules/yauzl', 'node_modules/htmlparser2', 'node_modules/fflate']) {
      symlinkSync(resolve(name), join(folder, name));
    }
    const job = JSON.stringify({ extension: '', maxBytes: MB });
    const worker = fork(join(folder, 'worker/main.js'), [job], { execArgv: [], silent: true });
    worker.stdin!.end(content);
    let answer;
    for await ([answer] of on(worker, 'message')) {
      if (answer.type !== 'started') break;
      worker.send('next');
    }
    worker.kill();
    rmSync(folder, { recursive: true });
    expect(answer.code).toBe('assistant-file-reader-missing');
    expect(answer.message).toContain(`npm install ${peer}`);
  });
});

describe('files that come at once', () => {
  /** A file that is read until the test ends it. With `start` it is a large one. */
  function held(owner, opened: string[], start: Buffer[] = []) {
    const stop = new AbortController();
    let onHeld;
    const isHeld = new Promise((resolve) => (onHeld = resolve));
    async function* bytes() {
      opened.push(owner);
      yield* start;
      onHeld();
      await new Promise(() => {});
    }
    const file = { name: 'a', owner, signal: stop.signal, open: async () => bytes() };
    return { file, isHeld, end: () => stop.abort(new Error('Ended.')) };
  }

  it("lets others pass one owner's files, and gives owners turns", async () => {
    const opened: string[] = [];
    const files = ['a', 'a', 'b', 'c', 'd'].map((owner) => held(owner, opened));
    const outcomes = files.map(({ file }) => reader.read(file).catch((error) => error.message));
    await files[2].isHeld;
    expect(opened).toEqual(['a', 'b']);
    for (const [ending, next] of [
      [0, 3],
      [2, 4],
      [3, 1],
    ]) {
      files[ending].end();
      await files[next].isHeld;
    }
    expect(opened).toEqual(['a', 'b', 'c', 'd', 'a']);
    for (const { end } of files) end();
    expect(await Promise.all(outcomes)).toEqual(Array(5).fill('Ended.'));
  });

  it('reads one large file at a time and small ones beside it, and ends them all at shutdown', async () => {
    const { reader, shutDown } = newReader();
    const large = ['a', 'b', 'c'].map((owner) => held(owner, [], [Buffer.alloc(2 * MB, 'x')]));
    const outcomes = large.map(({ file }) => reader.read(file).catch((error) => error.code));
    let reading = 0;
    for (const { isHeld } of large) void isHeld.then(() => reading++);
    await large[0].isHeld;
    const small = { name: 'a', owner: 'a', open: async () => [GIF] };
    expect(await reader.read(small)).toMatchObject({ kind: 'image' });
    expect(reading).toBe(1);

    await shutDown();
    expect(await Promise.all(outcomes)).toEqual(Array(3).fill('assistant-shutting-down'));
    await expect(reader.read(small)).rejects.toMatchObject({ code: 'assistant-shutting-down' });
  });

  it('passes on the failure of a source, and of a sink', async () => {
    async function* failing() {
      yield Buffer.alloc(2 * MB, 'x');
      throw new Error('The store failed.');
    }
    await expect(reader.read({ name: 'a', open: async () => failing() })).rejects.toThrow('store');
    const sink = { startSection() {}, write: () => Promise.reject(new Error('The sink failed.')) };
    const file = { name: 'a', open: async () => [Buffer.from('Some text.')] };
    await expect(reader.readInto(file, sink)).rejects.toThrow('sink');
  });
});
