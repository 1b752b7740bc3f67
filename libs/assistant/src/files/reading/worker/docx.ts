import { DomUtils, parseDocument } from 'htmlparser2';
import type { Summary } from '../file-content.js';
import {
  type Element,
  isElement,
  MAX_WORD_COLUMNS,
  type Node,
  rewritten,
} from './docx-rewriting.js';
import type { OfficePackage } from './office-package.js';
import type { Output } from './output.js';
import { optionalPeer, Refusal } from './refusal.js';
import { tableRow } from './table.js';

const MEDIA_TYPE = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
const STYLES = ["p[style-name='Title'] => h1:fresh", 'comment-reference => sup'];

/** Mammoth gives HTML, and the model gets that as Markdown. */
export async function readDocx(
  office: OfficePackage,
  main: string,
  output: Output,
): Promise<Summary> {
  const { default: mammoth } = await optionalPeer('mammoth', 'DOCX', () => import('mammoth'));
  const { value: html } = await mammoth.convertToHtml(
    { buffer: await rewritten(office) },
    {
      styleMap: STYLES,
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  const body = parseDocument(html, { xmlMode: true });
  const margins = await marginsOf(office, main);
  if (margins.length === 0 && DomUtils.textContent(body).trim() === '') {
    throw new Refusal(
      'assistant-file-without-text',
      'The document has no text. It may be blank, or hold only pictures or scans.',
    );
  }
  await output.startSection();
  await output.write([textOf(body.children).trim(), ...margins].join('\n\n').trim());
  return { kind: 'text', mediaType: MEDIA_TYPE };
}

/** Headers and footers, which mammoth leaves out. */
async function marginsOf(office: OfficePackage, main: string): Promise<string[]> {
  const margins = new Set<string>();
  for (const { type, path } of await office.relationshipsOf(main)) {
    if (type !== 'header' && type !== 'footer') continue;
    let text = '';
    let isInText = false;
    await office.visit(path, {
      open: (name) => (isInText = name === 't'),
      text: (piece) => (text += isInText ? piece : ''),
      close(name) {
        isInText = false;
        if (name === 'p' || name === 'tab' || name === 'br') text += ' ';
      },
    });
    if (text.trim()) margins.add(`[Page ${type}: ${text.trim()}]`);
  }
  return [...margins];
}

function textOf(nodes: Node[]): string {
  return nodes
    .map((node) => (isElement(node) ? markdownOf(node) : DomUtils.textContent(node)))
    .join('');
}

function markdownOf(element: Element): string {
  const { name, attribs, children } = element;
  if (name === 'table') return `${tableOf(element)}\n`;
  if (name === 'ol' || name === 'ul') return listOf(element);
  const text = textOf(children);
  if (/^h\d$/.test(name)) return `${'#'.repeat(Number(name[1]))} ${text}\n\n`;
  switch (name) {
    case 'p':
      return `${text}\n\n`;
    case 'br':
      return '\n';
    case 'dt':
      return `${text}: `;
    case 's':
      return `~~${text}~~`;
    case 'sup':
      // Without a mark, ten squared would read as 102. A note's reference has its own.
      return text.startsWith('[') ? text : `^${text}`;
    case 'input':
      return attribs.checked ? '[x]' : '[ ]';
    case 'img':
      return attribs.alt ? `[Picture: ${attribs.alt}]` : '[Picture]';
    case 'a':
      return linkOf(text, attribs.href);
    default:
      return text;
  }
}

function linkOf(text: string, target = '#'): string {
  if (/^#(footnote|endnote)-\d/.test(target)) return text.replace('[', '[^');
  // The arrow that leads back from a note.
  if (/^#(footnote|endnote|comment)-ref-/.test(target)) return '';
  return target.startsWith('#') || target === text ? text : `[${text}](${target})`;
}

function listOf(list: Element): string {
  const items = within(list, ['li']).map((item, index) => {
    const isNote = /^(footnote|endnote)-/.test(item.attribs.id ?? '');
    const bullet = list.name === 'ol' ? `${index + 1}. ` : '- ';
    const marker = isNote ? `[^${index + 1}]: ` : bullet;
    return marker + linesOf(item).replaceAll('\n', `\n${' '.repeat(marker.length)}`);
  });
  const isNested = list.parent !== null && isElement(list.parent);
  return `${isNested ? '\n' : ''}${items.join('\n')}\n\n`;
}

/** Every place that a merged cell covers gets a cell, so that the columns line up. */
function tableOf(table: Element): string {
  const rows = [table, ...within(table, ['thead', 'tbody'])].flatMap((part) =>
    within(part, ['tr']),
  );
  const grid = rows.map((): (string | undefined)[] => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of within(row, ['td', 'th'])) {
      while (grid[top]?.[left] !== undefined) left++;
      const width = Math.min(Number(cell.attribs.colspan ?? 1), MAX_WORD_COLUMNS);
      const covered = grid.slice(top, top + Number(cell.attribs.rowspan ?? 1));
      for (const [down, cells] of covered.entries()) {
        cells[left] = down > 0 ? '[merged with above]' : linesOf(cell);
        for (let right = 1; right < width; right++) cells[left + right] = '[merged with left]';
      }
    }
  }
  return grid.map((cells) => tableRow(Array.from(cells, (cell) => cell ?? ''))).join('');
}

function linesOf({ children }: Element): string {
  return textOf(children).trim().replace(/\n+/g, '\n');
}

function within({ children }: Element, names: string[]): Element[] {
  return children.filter(isElement).filter(({ name }) => names.includes(name));
}
