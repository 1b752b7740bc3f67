/** As the server reads them: `[1]` and `[1, 2]`, also in wide brackets. */
const CITATION = /([[【]\d{1,3}(?:[,;] ?\d{1,3})*[\]】](?!\())/;

interface MarkdownNode {
  type: string;
  value?: string;
  children?: MarkdownNode[];
  data?: object;
}

/**
 * A remark plugin that makes a `cite` element of each citation of one of `numbers`. No Markdown
 * yields that element, so a text cannot make one by itself. Code is no text node, and stays as it is.
 */
export function markCitations(numbers: number[]) {
  const isKnown = (piece: string) => numbers.includes(parseInt(piece));
  const text = (value: string): MarkdownNode => ({ type: 'text', value });
  const cite = (value: string): MarkdownNode => ({
    type: 'emphasis',
    data: { hName: 'cite' },
    children: [text(value)],
  });

  function readCitation(citation: string): MarkdownNode[] {
    const cited = citation.match(/\d+/g) ?? [];
    if (cited.every(isKnown)) return cited.map(cite);
    return citation.split(/(\d+)/).map((piece) => (isKnown(piece) ? cite(piece) : text(piece)));
  }

  return function mark(node: MarkdownNode): void {
    if (numbers.length === 0 || node.type.startsWith('link')) return;
    node.children &&= node.children.flatMap((child) => {
      mark(child);
      if (child.type !== 'text') return child;
      const pieces = (child.value ?? '').split(CITATION);
      return pieces.flatMap((piece, index) => (index % 2 ? readCitation(piece) : text(piece)));
    });
  };
}
