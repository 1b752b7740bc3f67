import { stripMarkup } from './strip-markup.js';

describe('stripMarkup', () => {
  it.each([
    ['tags', '<p class="a">Be</p><br/>brief', 'Be brief'],
    ['comments and chat tokens', '<!-- a --><|im_start|>Be brief', 'Be brief'],
    ['links and images', '[Be](https://example.com) ![brief](a.png)', 'Be brief'],
    ['emphasis and fences', '```\n**Be** __brief__\n```', 'Be brief'],
    ['headings, quotes and rules', '## Be\n---\n> # brief', 'Be\nbrief'],
    ['markup that removing other markup makes', '<`/style>Be *`*brief', 'Be brief'],
  ])('removes %s', (_kind, text, plain) => {
    expect(stripMarkup(text)).toBe(plain);
  });

  it.each(['Use < 50 words and > 2 examples.', 'I write C# and snake_case.', 'Één\n- twee 😀'])(
    'leaves %j alone',
    (text) => {
      expect(stripMarkup(text)).toBe(text);
    },
  );
});
