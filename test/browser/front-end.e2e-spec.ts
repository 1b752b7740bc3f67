import { ConversationMessages } from 'nest-assistant';
import type { BrowserContextOptions } from 'playwright-core';
import { eventually, gate } from '../support/wait.js';
import {
  expectAccessible,
  expectFocus,
  expectText,
  expectTexts,
  useBrowser,
} from './support/browser.js';
import { ConsolePage } from './support/console-page.js';
import { bundle, EXAMPLE_PAGE, exampleIn, openExample } from './support/doc-examples.js';
import { pausing } from './support/notes-host.js';
import { display, useProjectsHost } from './support/projects-host.js';

const host = useProjectsHost();
const newPage = useBrowser();

const APOLLO = { name: 'Apollo', status: 'active' };
const frontEnd = (words: string) => exampleIn('docs/front-end.md', words);
const action = (name, input) => ({ calls: [{ tool: `page:${name}`, input }] });

/** The widget from its script tag, with `code` run on the element, possibly before that is defined. */
async function open(code: string, options?: BrowserContextOptions) {
  const person = host.person();
  const page = await newPage(host.origin, { ...EXAMPLE_PAGE, ...options });
  const html = exampleIn('docs/widget.md', '<script').replace('/assistant/', '/console/');
  await openExample(page, {
    html: `<input name="title" aria-label="Title"><script>
      var visited = [], router = { navigate: (path) => void visited.push(path) };
      </script>${html}<script>
      var chat = document.querySelector('nest-assistant-chat');
      chat.options = { baseUrl: '/api/assistant', token: '${person.token}' };
      ${code}</script>`,
    css: frontEnd('.project-card {'),
  });
  return new ConsolePage(page, person);
}

it("runs the widget's first example, with its styles and a React renderer", async () => {
  const script = await bundle(`
    import { useEffect } from 'react';
    const reloadProject = () => (window.isReloaded = true);
    function ProjectCard({ project }) {
      useEffect(() => () => void (window.isCleanedUp = true), []);
      return <h2>{project.name} in React</h2>;
    }
    ${exampleIn('docs/widget.md', "import 'nest-assistant/widget'")}
    ${frontEnd('createRoot')}`);
  const person = host.person();
  const ui = new ConsolePage(await newPage(host.origin, EXAMPLE_PAGE), person);
  await openExample(ui.page, {
    script,
    css: `html, body { height: 90% } ${exampleIn('docs/widget.md', '--assistant-accent:')}`,
    globals: { session: { token: person.token }, project: { id: 'p1', name: 'Apollo' } },
  });
  await ui.composer.fill('Show it');
  const fill = () =>
    ui.button('Send').evaluate((button) => getComputedStyle(button).backgroundColor);
  await eventually(async () => expect(await fill()).toBe('rgb(18, 119, 107)'));
  host.model.script(display('get', APOLLO), 'There.');
  await ui.button('Send').click();
  await ui.page.getByRole('heading', { name: 'Apollo in React' }).waitFor();
  await ui.page.waitForFunction('window.isReloaded');
  await ui.button('New chat').click();
  await ui.page.waitForFunction('window.isCleanedUp');
  expect(await ui.page.locator('[data-tool]').count()).toBe(0);
});

it("draws with the page's renderer and styles, and as a table without one", async () => {
  host.model.script(display('get', APOLLO), display('list', [APOLLO]), 'There.');
  const ui = await open(frontEnd("'project-card'"));
  await ui.ask('Show it');
  const card = ui.page.locator('[data-tool="projects.get"]');
  await expectText(card, 'Apollo: active');
  expect(await card.evaluate((node) => getComputedStyle(node).borderColor)).toBe(
    'rgb(0, 128, 128)',
  );
  expect(await card.evaluate((node) => node.assignedSlot.closest('article').ariaLabel)).toBe(
    'Assistant',
  );
  await expectTexts(ui.page.getByRole('cell'), ['Apollo', 'active']);

  await ui.page.evaluate('chat.renderers = undefined');
  await expectText(ui.answer.locator('dl'), 'Apollo');
  expect(await card.count()).toBe(0);
});

it('runs a renderer once, and lets one that fails cost only its own part', async () => {
  const rest = gate();
  const kinds = ['throws', 'rejects', 'draws', 'stumbles', 'lingers'];
  host.model.script(
    display('get', ...kinds.map((kind) => ({ kind }))),
    pausing('One, ', rest.opened, 'two.'),
    'Next.',
  );
  const ui = await open(`var runs = [], cleaned = [], release;
    var setRenderers = () => void (chat.renderers = { 'projects.get'(display, element) {
      const { kind } = display;
      display.kind = 'spoilt';
      runs.push(kind);
      element.textContent = 'Drawn: ' + kind;
      const cleanUp = () => { cleaned.push(kind); if (kind === 'stumbles') throw new Error('No.') };
      if (kind === 'throws') throw new Error('No.');
      if (kind === 'rejects') return Promise.reject(new Error('No.'));
      return kind === 'lingers' ? new Promise((resolve) => (release = () => resolve(cleanUp))) : cleanUp;
    } });
    setRenderers()`);
  await ui.ask('Show them');
  await expectText(ui.answer, 'One,');
  await ui.page.evaluate('setRenderers()');
  rest.open();
  await expectText(ui.answer, 'One, two.');
  await ui.ask('And next?');
  await expectText(ui.answer, 'Next.');
  await expectTexts(ui.page.locator('dd'), ['throws', 'rejects']);
  await expectTexts(ui.page.locator('[data-tool]'), [
    'Drawn: draws',
    'Drawn: stumbles',
    'Drawn: lingers',
  ]);
  expect(await ui.page.evaluate('runs')).toEqual(kinds);

  await ui.page.evaluate('chat.remove()');
  await ui.page.evaluate('release()');
  await eventually(async () => expect(await ui.page.evaluate('cleaned')).toEqual(kinds.slice(2)));
});

it("runs the page's actions, and shows the wait for one, which can be stopped", async () => {
  host.model.script(
    action('navigate', { path: '/projects/7' }),
    action('fill-form', { title: 'Roof' }),
    'Filled in.',
  );
  const ui = await open(`${frontEnd('chat.pageActions')}
    var entities = [];
    chat.pageContext = () => ({ entities })`);
  await ui.ask('Open it');
  await expectText(ui.answer, 'Filled in.');
  await expectText(ui.answer, 'On the page');
  expect(await ui.page.evaluate('visited')).toEqual(['/projects/7']);
  expect(await ui.page.getByLabel('Title').inputValue()).toBe('Roof');

  // The new page's data arrives while the focus stays in the chat.
  await ui.button('Retry').waitFor();
  await ui.page.evaluate(`void (entities = [{ type: 'project', id: '7' }])`);
  host.model.script(action('navigate', { path: '/projects/8' }));
  await ui.page.evaluate('void (router.navigate = () => new Promise(() => {}))');
  await ui.ask('The next one');
  await expectText(ui.answer, 'Waiting for the page…');
  await expectAccessible(ui.page);
  await ui.button('Stop').click();
  await expectText(ui.answer, 'Stopped');
});

it('opens links into the application in place, and leaves the others to the browser', async () => {
  const links = {
    project: '/projects/1?tab=notes#last',
    download: '/downloads/1',
    outside: 'https://example.com/projects/1',
  };
  host.model.script(
    Object.entries(links)
      .map(([name, to]) => `[${name}](${to})`)
      .join(' '),
  );
  // The page's own listener comes last, notes what the browser would open, and keeps it from doing so.
  const ui = await open(`${frontEnd('chat.openLink')}
    var left = [];
    addEventListener('click', (event) => {
      const link = event.composedPath().find((node) => node.href);
      if (link && !event.defaultPrevented) left.push(link.textContent);
      if (link) event.preventDefault();
    })`);
  await ui.ask('Links');
  const link = (name) => ui.page.getByRole('link', { name });
  for (const name of Object.keys(links)) await link(name).click();
  await link('project').click({ modifiers: ['Control'] });
  const [{ id }] = (await ui.person.client.listConversations()).items;
  const news = { withoutPersonCheck: true, text: 'Ready.', link: '/reports/7' } as const;
  await host.app.get(ConversationMessages).post(id, news);
  await link('Open').press('Enter');
  expect(await ui.page.evaluate('({ visited, left })')).toEqual({
    visited: [links.project, '/reports/7'],
    left: ['download', 'outside', 'project'],
  });
});

it('takes any agent that it is given, and edits, rates and finds a message', async () => {
  host.model.script('First.', 'A zebra.');
  const ui = await open(`chat.setAttribute('agent-id', 'watcher'); chat.suggestions = ['Look']`);
  await ui.page.getByText('Works in the background.').waitFor();
  await ui.button('Look').click();
  await ui.button('Edit message').press('Enter');
  await ui.page.keyboard.type(' again');
  await ui.page.keyboard.press('Enter');
  await expectTexts(ui.page.getByRole('article'), ['Look again', 'A zebra.']);
  await ui.button('Good answer').click();
  await ui.button('Add a comment').click();
  await ui.page.keyboard.type('Striped');
  await ui.button('Save').click();
  await expectFocus(ui.button('Change comment'));

  await ui.button('Chats').click();
  await ui.page.getByRole('searchbox').fill('zebra');
  await ui.page.locator('mark').click();
  await expectFocus(ui.answer);
  expect(await ui.answer.getAttribute('aria-current')).toBe('true');
  await expectAccessible(ui.page);
  await ui.button('Chats').click();
  await expectTexts(ui.page.locator('mark'), ['zebra']);
});
