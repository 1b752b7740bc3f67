import { escapeMarkdown } from '../../libs/assistant/src/chat/channels/escape-markdown.js';
import {
  expectAccessible,
  expectText,
  expectTexts,
  expectValue,
  PHONE,
} from './support/browser.js';
import { useConsole } from './support/console-page.js';
import { useNotesHost } from './support/notes-host.js';

const MAX_INSTRUCTIONS = 1000;

const host = useNotesHost({ limits: { maxMessageChars: 12 } });
const open = useConsole(host);

/** The blocks of an answer that has these paragraphs. */
async function answerWith(paragraphs: string[], visit = {}) {
  host.model.script(`${paragraphs.join('\n\n')}\n\nThe end`);
  const ui = await open(visit);
  await ui.ask('Show me');
  await expectText(ui.answer, 'The end');
  return { ui, blocks: ui.answer.locator('.markdown > :not(:last-child)') };
}

describe('an answer', () => {
  it('keeps marks that are not meant as Markdown', async () => {
    const written = [
      'It takes 3~5 days and costs 10~20 euros, ~5 or ~10 more in ~/a or ~/b, 3~~5 or 6~~7.',
      '2*3*4 and 5 * 3 * 2 and a*b*c and (a+b)*(c+d)*e and x**2 + y**2 and 3米*4米*5米',
      '$5 and $10, #1 and #2',
      '#1 is first',
      'snake_case_name, __init__.py, __name__, _id and _rev, /_next_/',
      'C:\\temp\\_new, C:\\Program Files\\_old\\*.txt, \\\\server\\share\\__pycache__, \\d+\\.\\d+',
      '*.js,*.ts and src/**/*.ts or lib/**/*.js, /* a */ b /* c */',
      "COUNT(*) and SUM(*), '*' or '*', f(*args, **kwargs), 138****5678 and ****1234****",
      'Fill in ______ and______, then go on',
      'List<T> and a<b and c>d and <std::vector> and ?a=1&copy=2 and &unknown;',
      'handlers[0](event) and a[i][j] and [^a-z]',
      '[Note]: urgent',
      '42.',
      '2024. That was the year',
      '007. Bond',
      '>5 ms',
      '-',
      'Roses\nViolets\nSugar',
    ];
    const escaped = ['C:\\temp\\_new', '1. *a* __b__ [c](/d) <e> &amp; ~~f~~', '\\\\server\\*'];
    const { blocks } = await answerWith([...written, ...escaped.map(escapeMarkdown)]);

    await expectTexts(blocks, [...written, ...escaped]);
    expect(await blocks.locator('*:not(br)').count()).toBe(0);
  });

  it('still shows what is meant as Markdown, in any script', async () => {
    const cases = [
      [
        '*a* _b_ **c** __d e__ ***f*** ~~g~~',
        '<em>a</em> <em>b</em> <strong>c</strong> <strong>d e</strong> <em><strong>f</strong></em> <del>g</del>',
      ],
      [
        '**注意：**这是**“重点”**的*内容*',
        '<strong>注意：</strong>这是<strong>“重点”</strong>的<em>内容</em>',
      ],
      ['**스크립트(script)**는', '<strong>스크립트(script)</strong>는'],
      [
        '**Note:**see habl**amos**, **A**pple',
        '<strong>Note:</strong>see habl<strong>amos</strong>, <strong>A</strong>pple',
      ],
      ['**2*3** in **C:\\temp\\_new**', '<strong>2*3</strong> in <strong>C:\\temp\\_new</strong>'],
      ['`` a`*b* `` 5\\*3 &lt;&#x41;&gt;', '<code>a`*b*</code> 5*3 &lt;A&gt;'],
      ['## Title ##', 'Title'],
      ['3. Mai\n7. Juni', '<li value="3"><p>Mai</p></li><li value="7"><p>Juni</p></li>'],
      ['> a\n> b', '<p>a<br>\nb</p>'],
      ['1. a\n1. b', '<li><p>a</p></li><li><p>b</p></li>'],
      ['So[^1]', 'So<sup>1</sup>'],
      ['1.\n   a\n2.\n   b', '<li value="1"><p>a</p></li><li value="2"><p>b</p></li>'],
      ['[^1]: there', '<sup>1</sup>: there'],
    ];
    const table = '| a | b | c | \n| - | -: | - | \n| | `x\\|y` | z | extra |';
    const code = '- item\n  ```js\n  a *b*\n\n    c\n  ```';
    const { ui, blocks } = await answerWith([...cases.map(([text]) => text), table, code]);

    const html = await blocks.evaluateAll((all) =>
      all.map((block) => block.innerHTML.replaceAll(' dir="ltr"', '')),
    );
    expect(html.slice(0, -2)).toEqual(cases.map(([, expected]) => expected));
    await expectTexts(ui.answer.locator('td'), ['', 'x|y', 'z', 'extra']);
    expect(await ui.answer.locator('pre').textContent()).toBe('a *b*\n\n  c');
  });

  it('goes on with the next number after bullets that are barely indented', async () => {
    const { blocks } = await answerWith(['1. One\n  - a\n2. Two\n- b\n3. Three']);
    await expectTexts(blocks, ['One', 'a', 'Two', 'b', 'Three']);
  });

  it('reads names and numbers in a right-to-left answer in their order', async () => {
    const { ui } = await answerWith([
      'هذه هي المشاريع التي طلبتها:',
      '- **Apollo**: متوقف',
      '| Project | الهاتف |\n| - | - |\n| Apollo نشط | +31 20 123 |',
    ]);
    const directions = await ui.answer
      .locator('li, table, td')
      .evaluateAll((all) =>
        all.map(
          (one) =>
            getComputedStyle(one.querySelector(':scope > [dir], p > [dir]') ?? one).direction,
        ),
      );
    expect(directions).toEqual(['rtl', 'rtl', 'rtl', 'ltr']);
  });

  it('ends a bare address where the sentence goes on, and links to paths of the application', async () => {
    const { ui } = await answerWith([
      '见https://a.invalid/x，和**https://a.invalid/y**（说明）https://a.invalid/z에서',
      '(https://a.invalid/wiki/東京_(city)), www.a.invalid/_b_/c. Or team@a.invalid, not pkg@1.2.3',
      '[Apollo](/projects/1?a=b#c) [see [1]](/two) [three][r] [no](//a.invalid) [no](/\\a.invalid)',
      '[r]: /three',
    ]);
    const links = await ui.answer
      .locator('a')
      .evaluateAll((all) => all.map((a: any) => decodeURI(a.href)));
    expect(links).toEqual([
      ...['x', 'y', 'z', 'wiki/東京_(city)'].map((path) => `https://a.invalid/${path}`),
      'http://www.a.invalid/_b_/c',
      'mailto:team@a.invalid',
      ...['/projects/1?a=b#c', '/two', '/three'].map((path) => host.origin + path),
    ]);
  });

  it('gives each block its direction, and fits a phone in any script', async () => {
    const cases = [
      ['مرحبا بالعالم.', 'rtl'],
      ['API هو واجهة برمجية.', 'rtl'],
      ['`npm install left pad` מתקין.', 'rtl'],
      ['محمد owns this project.', 'ltr'],
      ['- אחד\n- Two', 'rtl'],
      ['> ציטוט', 'rtl'],
      ['| שם | גיל |\n| - | - |\n| דנה | 3 |', 'rtl'],
      ['```\nשלום();\n```', 'ltr'],
      ['ภาษาไทย'.repeat(30) + 'Donau'.repeat(40), 'ltr'],
    ];
    const { ui, blocks } = await answerWith(
      cases.map(([text]) => text),
      PHONE,
    );

    const directions = await blocks.evaluateAll((all) =>
      all.map((block) => getComputedStyle(block).direction),
    );
    expect(directions).toEqual(cases.map(([, direction]) => direction));
    await expectAccessible(ui.page);
    await ui.composer.fill('שלום');
    expect(await ui.composer.evaluate((field) => field.matches(':dir(rtl)'))).toBe(true);
  });

  it('lets no direction mark reorder what follows it', async () => {
    const { ui, blocks } = await answerWith([
      'Pay \u202eme *one* *two*',
      'See [a\u2069\u202eb](/a) *one* *two*',
      'Run `a\u202eb` *one* *two*',
    ]);
    for (const block of await blocks.all()) {
      const [one, two] = await Promise.all(
        (await block.locator('em').all()).map((word) => word.boundingBox()),
      );
      expect(one.x).toBeLessThan(two.x);
    }
    await expectTexts(ui.answer.locator('code'), ['a<U+202E>b']);
  });

  it('shows the rest of a paragraph with very many marks as it was written', async () => {
    const { ui } = await answerWith([`${'*a_ '.repeat(5000)}**late**`, '**next**']);
    await expectText(ui.answer, '**late**');
    await expectTexts(ui.answer.locator('strong'), ['next']);
  });
});

describe('typing', () => {
  /** Says for each browser's order whether the key was left to act, as the browser would let it. */
  const pressInInputMethod = (field, key: string, ctrlKey = false) =>
    field.evaluate(
      (element, press) =>
        [
          { isComposing: true, keyCode: 229 },
          { isComposing: false, keyCode: 229 },
          { isComposing: true, keyCode: 13 },
        ].map((order) =>
          element.dispatchEvent(
            new KeyboardEvent('keydown', { ...press, ...order, bubbles: true, cancelable: true }),
          ),
        ),
      { key, ctrlKey },
    );

  it("sends, submits and closes nothing for an input method's key", async () => {
    host.model.script('はい');
    const ui = await open();
    await ui.composer.fill('会議');
    await pressInInputMethod(ui.composer, 'Enter');
    await pressInInputMethod(ui.composer, 'Enter', true);
    await ui.composer.pressSequentially('!');
    await ui.composer.press('Enter');
    await expectText(ui.answer, 'はい');
    await expectTexts(ui.questions, ['会議!']);

    await ui.chats.hover();
    await ui.button('Rename: 会議!').click();
    const title = ui.page.getByRole('dialog').getByRole('textbox');
    expect(await pressInInputMethod(title, 'Enter')).toEqual([false, false, false]);
    expect(await pressInInputMethod(title, 'Escape')).toEqual([false, false, false]);
    await title.fill('予定');
    await title.press('Enter');
    await expectTexts(ui.chats, ['予定']);
  });

  it('starts a line with Enter on a touch screen, and counts characters as the server does', async () => {
    host.model.script('Nice.');
    const ui = await open(PHONE);
    await ui.composer.fill('😀'.repeat(11));
    await ui.composer.press('Enter');
    await ui.composer.pressSequentially('a');
    await expectValue(ui.composer, `${'😀'.repeat(11)}\na`);
    await ui.page.getByText('1 character too long').waitFor();
    await ui.composer.fill('😀'.repeat(12));
    await ui.composer.press('Control+Enter');
    await expectText(ui.answer, 'Nice.');
  });

  it('keeps all of a text that is too long for its field, and says by how much', async () => {
    const ui = await open();
    await ui.page.getByRole('searchbox').fill('😀'.repeat(203));
    await expectText(ui.alert, '3 characters too long');

    await ui.button('Preferences').click();
    const field = ui.page.getByRole('dialog').locator('textarea');
    const complaint = () => field.evaluate((element: any) => element.validationMessage);
    await field.fill('😀'.repeat(MAX_INSTRUCTIONS + 2));
    expect(await complaint()).toBe('2 characters too long');
    await field.fill('😀'.repeat(MAX_INSTRUCTIONS));
    await ui.button('Save').click();
    await field.waitFor({ state: 'detached' });
  });
});

it('shows an answer in a widget whose page requires Trusted Types', async () => {
  host.model.script('**3~5** &amp; 10~20');
  const ui = await open();
  const body = `<nest-assistant-chat></nest-assistant-chat>
    <script>document.querySelector('nest-assistant-chat').options =
      { baseUrl: '/api/assistant', token: '${ui.person.token}' }</script>
    <script type="module" src="/console/widget.js"></script>`;
  const headers = { 'Content-Security-Policy': "require-trusted-types-for 'script'" };
  await ui.page.route('**/app', (route) =>
    route.fulfill({ contentType: 'text/html', headers, body }),
  );
  await ui.page.goto('/app');
  await ui.ask('Show me');
  await expectText(ui.answer, '3~5 & 10~20');
});
