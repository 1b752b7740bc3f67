// Makes elements of a parsed text. A node that has no element here is shown as it was written.
import { createElement, Fragment, isValidElement, type ReactNode } from 'react';
import { containDirectionMarks, directionOf, type Direction } from '../ui/direction';
import { BlockedImage, Code, CodeBlock, Link, TaskBox } from './markdown-parts';
import { markdownParser } from './markdown-syntax';
import { withCitations } from './sources/citations';

type Node = ReturnType<typeof markdownParser.parse>['topNode'];

const EMPHASES: Record<string, string | undefined> = {
  Emphasis: 'em',
  StrongEmphasis: 'strong',
  Strikethrough: 'del',
};

/** The element of their parent says what these marks say. */
const SILENT = /^(?:(?:Emphasis|Header|Quote|List|Code)Mark|TaskMarker)$/;

/** The parser sees no table if the rule below its header ends in a space. */
const PADDED_RULE = /^([ \t>|:-]*-[ \t:]*\|)[ \t]+$/gm;

/** All of HTML's names would take 10 kB. The others are shown as they were written. */
const ENTITIES = new Map(
  'amp& lt< gt> quot" apos\' nbsp\u00a0 copy© reg® trade™ euro€ deg° times× middot· ndash– mdash— hellip… larr← rarr→'
    .split(' ')
    .map((pair) => [`&${pair.slice(0, -1)};`, pair.slice(-1)]),
);

function decodeEntity(entity: string): string {
  const code = entity.startsWith('&#') && Number(`0${entity.slice(2, -1)}`);
  return code && code <= 0x10ffff ? String.fromCodePoint(code) : (ENTITIES.get(entity) ?? entity);
}

function childrenOf(node: Node): Node[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

const isInCell = (node: Node | null): boolean =>
  node !== null && (node.name === 'TableCell' || isInCell(node.parent));

/** Keyed by place, since a text only grows at its end. */
const keyed = (nodes: ReactNode[]) =>
  nodes.map((node, key) =>
    typeof node === 'string' ? node : <Fragment key={key}>{node}</Fragment>,
  );

const labelOf = (brackets: string) =>
  brackets.slice(1, -1).trim().replace(/\s+/g, ' ').toLowerCase();

/** `citable` holds the numbers of the sources that the text may cite. */
export function markdownElements(written: string, citable: number[]): ReactNode {
  const source = written.replace(/\r\n?/g, '\n').replace(PADDED_RULE, '$1');
  const tree = markdownParser.parse(source);
  const textOf = ({ from, to }: { from: number; to: number }) => source.slice(from, to);
  const footnotes = new Set(source.match(/^\[\^[^\s\]]+\](?=:)/gm));
  const definitions = new Map<string, Node>();
  const mentioned = new Set<string>();
  tree.iterate({
    enter({ name, node }) {
      if (name === 'Link' || name === 'Image') mentioned.add(referenceIn(node));
      if (name === 'LinkReference' && !definitions.has(referenceIn(node))) {
        definitions.set(referenceIn(node), node);
      }
    },
  });

  function referenceIn(node: Node): string {
    const label = node.getChild('LinkLabel');
    const own = { from: node.from + Number(node.name === 'Image'), to: label?.from ?? node.to };
    return (label && labelOf(textOf(label))) || labelOf(textOf(own));
  }

  /** What a node holds between two places. Text that belongs together is one string. */
  function pieces(node: Node, isInLink: boolean, from = node.from, to = node.to): ReactNode[] {
    const result: ReactNode[] = [''];
    const add = (piece: ReactNode) => {
      if (typeof piece === 'string') result.push((result.pop() as string) + piece);
      else result.push(piece, '');
    };
    let at = from;
    for (const child of childrenOf(node)) {
      if (child.from < from || child.to > to) continue;
      add(source.slice(at, child.from));
      if (!SILENT.test(child.name)) inline(child, isInLink).forEach(add);
      at = child.to;
    }
    add(source.slice(at, to));
    return result;
  }

  function finished(content: ReactNode[], isInLink: boolean): ReactNode[] {
    const lines = (text: string) =>
      text.split('\n').flatMap((line, index) => {
        const contained = containDirectionMarks(index ? `\n${line.trimStart()}` : line);
        return [index > 0 && <br />, ...withCitations(contained, isInLink ? [] : citable)];
      });
    return keyed(
      content
        .flatMap((piece) => (typeof piece === 'string' ? lines(piece) : [piece]))
        .filter(Boolean),
    );
  }

  function inline(node: Node, isInLink: boolean): ReactNode[] {
    const text = textOf(node);
    const emphasis = EMPHASES[node.name];
    if (emphasis)
      return [createElement(emphasis, null, finished(pieces(node, isInLink), isInLink))];
    switch (node.name) {
      case 'Escape':
        return [text.slice(1)];
      case 'Entity':
        return [decodeEntity(text)];
      case 'InlineCode':
        return [<Code>{codeIn(node)}</Code>];
      case 'BareAddress':
        return [isInLink ? text : addressLink(text, text)];
      case 'URL':
        return [/^https?:/.test(text) ? addressLink(text, text) : text];
      case 'Autolink':
        return [isInLink ? text : addressLink(text.slice(1, -1), text)];
      case 'Link':
      case 'Image':
        return link(node, isInLink);
      default:
        return pieces(node, isInLink);
    }
  }

  function codeIn(node: Node): string {
    const code = wordsIn(pieces(node, true)).replaceAll('\n', ' ');
    const bare =
      code.trim() && code.startsWith(' ') && code.endsWith(' ') ? code.slice(1, -1) : code;
    return isInCell(node) ? bare.replaceAll('\\|', '|') : bare;
  }

  function addressLink(address: string, asWritten: string): ReactNode {
    const scheme = /^www\./i.test(address) ? 'http://' : address.includes(':') ? '' : 'mailto:';
    const shown = containDirectionMarks(address);
    return (
      <Link
        href={scheme + address}
        words={address}
        dir="ltr"
        otherwise={containDirectionMarks(asWritten)}
      >
        {shown}
      </Link>
    );
  }

  function link(node: Node, isInLink: boolean): ReactNode[] {
    if (footnotes.has(textOf(node))) {
      return [<sup>{containDirectionMarks(textOf(node).slice(2, -1))}</sup>];
    }
    const target = node.getChild('URL') ?? definitions.get(referenceIn(node))?.getChild('URL');
    const href = (target ? textOf(target) : '')
      .replace(/^<(.*)>$/, '$1')
      .replace(
        /\\([^\p{L}\d])|&#?\w+;/gu,
        (found, escaped?: string) => escaped ?? decodeEntity(found),
      );
    const isImage = node.name === 'Image';
    // Without a scheme or a path it is no link, but for instance `handlers[0](event)`.
    if (!(isImage ? target : /^(?:[a-z][\w+.-]*:|\/)/i.test(href))) return pieces(node, isInLink);

    const [opening, closing] = node.getChildren('LinkMark');
    const content = pieces(node, true, opening?.to, closing?.from);
    const words = wordsIn(content);
    if (isImage) return [<BlockedImage alt={containDirectionMarks(words)} />];
    const shown = finished(content, true);
    return [
      <Link href={href} words={words} dir={directionOf(words)} otherwise={shown}>
        {shown}
      </Link>,
    ];
  }

  function line(node: Node): ReactNode[] {
    const content = pieces(node, false);
    content[0] = (content[0] as string).trimStart();
    content.push((content.pop() as string).trimEnd());
    return finished(content, false);
  }

  /** An item or a cell stays in line with its list or table, and still reads in its own direction. */
  function alignedLine(node: Node, around: Direction | undefined): ReactNode {
    // Without words it is a number or code, and `+31 20 123` must not be turned around.
    const own = directionOf(textOf(node), around) ?? 'ltr';
    return own === around ? line(node) : <span dir={own}>{line(node)}</span>;
  }

  function blocks(parent: Node, around?: Direction): ReactNode[] {
    return keyed(childrenOf(parent).map((node) => block(node, parent.name === 'ListItem', around)));
  }

  function block(node: Node, isInItem: boolean, around: Direction | undefined): ReactNode {
    const { name } = node;
    // A definition that nothing refers to is shown, as in a list of sources.
    if (name === 'LinkReference' && mentioned.has(referenceIn(node))) return null;
    if (SILENT.test(name)) return null;
    const dir = isInItem ? around : (directionOf(textOf(node), around) ?? around);
    const level = /Heading(\d)/.exec(name)?.[1];
    // The page has its own first heading.
    if (level) return createElement(`h${Math.max(2, Number(level))}`, { dir }, line(node));
    switch (name) {
      case 'HorizontalRule':
        return <hr />;
      case 'CodeBlock':
      case 'FencedCode':
        return <CodeBlock code={node.getChildren('CodeText').map(textOf).join('')} />;
      case 'Blockquote':
        return <blockquote dir={dir}>{blocks(node, dir)}</blockquote>;
      case 'BulletList':
      case 'OrderedList':
        return list(node, dir);
      case 'Table':
        return table(node, dir);
      case 'Task':
        return (
          <p>
            <TaskBox isDone={source[node.from + 1] !== ' '} /> {alignedLine(node, dir)}
          </p>
        );
      default:
        return <p dir={dir}>{isInItem ? alignedLine(node, dir) : line(node)}</p>;
    }
  }

  function list(node: Node, dir: Direction | undefined): ReactNode {
    const items = node.getChildren('ListItem');
    const numbers = items.map((item) => parseInt(textOf(item.getChild('ListMark') ?? item)));
    const [start] = numbers;
    // Numbers may be days or places, so they stay, unless each item says "1." and leaves the counting to us.
    const areMeant = node.name === 'OrderedList' && numbers.some((number) => number !== 1);
    const content = items.map((item, index) => (
      <li
        key={index}
        value={areMeant ? numbers[index] : undefined}
        className={item.getChild('Task') ? 'task-list-item' : undefined}
      >
        {blocks(item, dir)}
      </li>
    ));
    if (node.name === 'BulletList') return <ul dir={dir}>{content}</ul>;
    const digits = numbers.reduce((most, number) => Math.max(most, String(number).length), 1);
    return (
      <ol dir={dir} start={start} style={{ paddingInlineStart: `${digits + 1.6}ch` }}>
        {content}
      </ol>
    );
  }

  /** An empty cell has no node: it is two bars in a row. */
  function cellsOf(row: Node): (Node | undefined)[] {
    return childrenOf(row).flatMap((child, index, all) => {
      if (child.name === 'TableCell') return [child];
      return all[index - 1]?.name === child.name ? [undefined] : [];
    });
  }

  function table(node: Node, dir: Direction | undefined): ReactNode {
    const rules = textOf(node.getChild('TableDelimiter') ?? node).match(/:?-+:?/g) ?? [];
    const alignments = rules.map((rule) =>
      rule.endsWith(':') ? (rule.startsWith(':') ? 'center' : 'end') : undefined,
    );
    const rows = (name: string, Cell: 'th' | 'td') =>
      node.getChildren(name).map((row, rowIndex) => {
        const cells = cellsOf(row);
        return (
          <tr key={rowIndex}>
            {cells.map((cell, index) => (
              <Cell key={index} style={{ textAlign: alignments[index] }}>
                {cell && alignedLine(cell, dir)}
              </Cell>
            ))}
            {cells.length < rules.length && <Cell colSpan={rules.length - cells.length} />}
          </tr>
        );
      });
    return (
      <div className="table-scroll" dir={dir} tabIndex={0}>
        <table>
          <thead>{rows('TableHeader', 'th')}</thead>
          <tbody>{rows('TableRow', 'td')}</tbody>
        </table>
      </div>
    );
  }

  return blocks(tree.topNode, directionOf(source));
}

/** The text of elements that are not yet drawn. */
function wordsIn(node: ReactNode): string {
  if (typeof node === 'string') return node;
  if (Array.isArray(node)) return node.map(wordsIn).join('');
  return isValidElement<{ children?: ReactNode }>(node) ? wordsIn(node.props.children) : '';
}
