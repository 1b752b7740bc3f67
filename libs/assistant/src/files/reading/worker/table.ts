/** A row of a Markdown table. It stays on one line, whatever its cells hold. */
export function tableRow(cells: string[]): string {
  return `| ${cells.map(inCell).join(' | ')} |\n`;
}

function inCell(text: string): string {
  return text.replaceAll('|', '\\|').replace(/\r\n?|\n/g, '<br>');
}
