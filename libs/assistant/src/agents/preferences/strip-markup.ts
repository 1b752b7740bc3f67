const MARKUP: [pattern: RegExp, replacement: string][] = [
  [/<[/!?|]?[a-z-][^<>]*>/gi, ' '],
  [/!?\[([^[\]]*)\]\([^()]*\)/g, '$1'],
  [/`+|\*{2,}|_{2,}|~{2,}/g, ''],
  [/^[^\S\n]*(#+|>+|[-=]{3,})(?=\s|$)/gm, ''],
];

/** Leaves plain words and lines: no tags, links, headings or fences that could pass for structure. */
export function stripMarkup(text: string): string {
  let stripped = text;
  // Taking one piece out can join its neighbours into another.
  for (let before = ''; before !== stripped;) {
    before = stripped;
    stripped = MARKUP.reduce(
      (rest, [pattern, replacement]) => rest.replace(pattern, replacement),
      before,
    );
  }
  return stripped
    .replace(/[^\S\n]+/g, ' ')
    .replace(/ ?\n\s*/g, '\n')
    .trim();
}
