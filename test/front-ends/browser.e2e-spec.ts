import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expectText, useBrowser } from '../browser/support/browser.js';
import { EXAMPLE_PAGE, exampleIn, openExample } from '../browser/support/doc-examples.js';
import { useOffice } from '../e2e/fixtures/office.js';
import { mutationTool } from '../e2e/fixtures/tool-stub.js';
import { testAgent } from '../support/host.js';
import { eventually, gate } from '../support/wait.js';

const save = mutationTool('test.save', { displayName: 'Save', presenter: {} });
const navigate = { tool: 'page:navigate', input: { path: '/projects/7' } };
const office = useOffice('PostgreSQL', {
  providers: save.providers,
  options: { agents: [{ ...testAgent, id: 'planner', pageActions: ['navigate'] }] },
});
const model = office.scriptFor('chat');
const lastPrompt = () => JSON.stringify(model.requests.at(-1));
const newPage = useBrowser();

const ROUTER = `
  window.opened = [];
  const router = { navigate: (path) => (opened.push(path), window.loading ?? 'It is open.') };`;

/** The least that assistant-ui needs around the example's provider. */
const THREAD = `
  import * as ui from '@assistant-ui/react';
  import { createRoot } from 'react-dom/client';
  import { z } from 'zod';

  const Call = ({ args, approval, result, respondToApproval }) =>
    approval && approval.approved === undefined && result === undefined ? (
      <p>
        {args.text}
        <button onClick={() => respondToApproval({ approved: true })}>Approve</button>
        <button onClick={() => respondToApproval({ approved: false })}>Reject</button>
      </p>
    ) : null;
  const Message = () => <ui.MessagePrimitive.Parts components={{ tools: { Fallback: Call } }} />;
  const tool = {
    toolName: 'navigate',
    description: 'Opens a page.',
    parameters: z.object({ path: z.string() }),
    execute: async ({ path }) => router.navigate(path),
  };
  function Thread() {
    ui.useAssistantTool(tool);
    ui.useAssistantInstructions(JSON.stringify(project));
    return (
      <ui.ThreadPrimitive.Root>
        <ui.ThreadPrimitive.Messages components={{ Message }} />
        <ui.ComposerPrimitive.Root><ui.ComposerPrimitive.Input /></ui.ComposerPrimitive.Root>
      </ui.ThreadPrimitive.Root>
    );
  }
  createRoot(root).render(<AssistantProvider><Thread /></AssistantProvider>);`;

let scripts;
beforeAll(async () => {
  const sources = {
    useChat: exampleIn('docs/ai-sdk.md', '@ai-sdk/react'),
    'assistant-ui': ROUTER + exampleIn('docs/ai-sdk.md', '@assistant-ui/react') + THREAD,
    CopilotKit: ROUTER + exampleIn('docs/ag-ui.md', '@copilotkit/react-core'),
    HttpAgent: exampleIn('docs/ag-ui.md', "from '@ag-ui/client'"),
  };
  const bundling = promisify(execFile)(process.execPath, ['test/front-ends/bundle.js'], {
    maxBuffer: 2 ** 26,
  });
  bundling.child.stdin.end(JSON.stringify(sources));
  scripts = JSON.parse((await bundling).stdout);
});
beforeEach(() => save.reset());
afterEach(() => expect(model.replies.splice(0)).toEqual([]));

async function open(name, before = '') {
  const person = office.person();
  const page = await newPage(office.host.origin, EXAMPLE_PAGE);
  const project = { name: 'Apollo', plan: `${'Step. '.repeat(500)}The last step.` };
  const globals = { session: { token: person.token }, project };
  await openExample(page, { script: before + scripts[name], globals });
  const chat = async () => (await person.get('conversations')).body.items[0];
  return {
    page,
    shows: (text) => expectText(page.locator('main'), text),
    click: (name) => page.getByRole('button', { name, exact: true }).click(),
    becomes: (status) => eventually(async () => expect(await chat()).toMatchObject({ status })),
    /** A front end takes no message until it has loaded, or has seen the end of an answer. */
    async say(text) {
      const box = page.getByRole('textbox');
      await box.fill(text);
      await eventually(async () => {
        if (await box.inputValue()) await box.press('Enter');
        expect(await box.inputValue()).toBe('');
      });
    },
  };
}

test.each(['useChat', 'assistant-ui', 'CopilotKit'])(
  '%s goes through an approval, a reload and a rejection',
  async (name) => {
    const { page, say, shows, click, becomes } = await open(name);
    model.replies.push({ text: 'One moment.', calls: [save.with({ text: 'First' })] }, 'Saved.');
    await say('Save one.');
    await shows('First');
    await click('Approve');
    await shows('Saved.');
    await becomes('idle');

    model.replies.push({ calls: [save.with({ text: 'Second' })] }, 'Left alone.');
    await say('Save another.');
    await shows('Second');
    await page.reload();
    await shows('Second');
    await click('Reject');
    await shows('Left alone.');

    expect(await page.locator('main').innerText()).toMatch(
      /^[^.]*Save one\.[^.]*One moment\.[^.]*Saved\.[^.]*Save another\.[^.]*Left alone\./,
    );
    expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
    expect(save.inputs).toEqual([{ text: 'First' }]);
    expect(lastPrompt()).toContain('assistant-approval-rejected');
  },
);

test('useChat takes an answer up again after a reload', async () => {
  const { page, say, shows } = await open('useChat');
  const released = gate();
  model.replies.push(async function* () {
    yield 'So far';
    await released.opened;
    yield ', so good.';
  });
  await say('Hello.');
  await shows('So far');
  await page.reload();
  await shows('So far');
  released.open();
  await shows('so good.');
  expect(await page.locator('main').innerText()).toMatch(/^Hello\.\s+So far, so good\.\s*$/);
});

test.each(['assistant-ui', 'CopilotKit'])(
  "%s gives its context, and runs the page's action once, also across a reload",
  async (name) => {
    const { page, say, shows, becomes } = await open(name);
    model.replies.push({ calls: [navigate] }, 'There it is.');
    await say('Open it.');
    await shows('There it is.');
    await becomes('idle');
    expect(lastPrompt()).toMatch(/Apollo.*The last step/);
    expect(lastPrompt()).toContain('It is open.');

    await page.evaluate('void (window.loading = new Promise(() => {}))');
    model.replies.push({ calls: [navigate] });
    await say('Once more.');
    await eventually(async () => expect(await page.evaluate('opened')).toHaveLength(2));
    await page.reload();
    await shows('Once more.');
    // CopilotKit connects with a run, on which the turn goes on.
    if (name === 'CopilotKit') await shows('Done.');
    model.replies.push('Still here.');
    await say('Hello?');
    await shows('Still here.');
    expect(await page.evaluate('opened')).toEqual([]);
  },
);

test("CopilotKit's attachment reaches the model, and is there after a reload", async () => {
  const { page, say, shows } = await open('CopilotKit');
  const file = { name: 'plan.txt', mimeType: 'text/plain', buffer: Buffer.from('Code 0451.') };
  await page.locator('input[type=file]').setInputFiles(file);
  await shows('plan.txt');
  await say('Read this.');
  await shows('Done.');
  expect(lastPrompt()).toMatch(/plan\.txt.*Code 0451/);
  await page.reload();
  await shows('plan.txt');
});

test("AG-UI's own client approves", async () => {
  model.replies.push({ calls: [save.with({ text: 'Hold' })] });
  const { becomes } = await open('HttpAgent', 'window.confirm = (text) => text === "Hold";');
  await eventually(() => expect(save.inputs).toEqual([{ text: 'Hold' }]));
  await becomes('idle');
});
