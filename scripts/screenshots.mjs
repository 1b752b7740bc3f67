// Makes the pictures in docs/images from the built demo, on a database of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { launchChromium } from '../test/browser/support/chromium.js';
import { ROOT } from './lib/run.js';

async function addressOf(demo) {
  for await (const line of createInterface(demo.stdout)) {
    const address = /http:\/\/\S+/.exec(line);
    if (address) return address[0];
  }
  throw new Error('The demo did not start. Has `npm run build` been run?');
}

async function ask(page, text, awaitedButton) {
  await page.getByRole('textbox', { name: 'Message' }).fill(text);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: awaitedButton, exact: true }).waitFor();
}

async function photographChat(browser, address) {
  const page = await browser.newPage({
    viewport: { width: 1200, height: 820 },
    deviceScaleFactor: 2,
    locale: 'en-GB',
    reducedMotion: 'reduce',
  });
  await page.goto(address);
  await page.getByRole('button', { name: /^Lead/ }).click();
  await page.getByRole('link', { name: 'Open the assistant' }).click();

  await ask(page, 'What is the budget of Borealis?', 'Copy answer');
  await page.getByRole('link', { name: 'New chat' }).click();
  await page.getByRole('heading', { name: 'How can I help?' }).waitFor();
  await ask(page, 'Tell me about Apollo', 'Copy answer');
  await ask(page, 'Add a note to Apollo: kick-off is on Monday', 'Approve');
  await page.getByRole('img', { name: 'Needs your approval' }).waitFor();
  await page.getByRole('textbox', { name: 'Message' }).blur();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, 'docs/images/chat.png') });
}

const browser = await launchChromium();
const folder = mkdtempSync(join(tmpdir(), 'nest-assistant-screenshots-'));
const demo = spawn(process.execPath, [join(ROOT, 'dist/apps/demo/src/main.js')], {
  cwd: folder,
  env: { PORT: '0' },
  stdio: ['ignore', 'pipe', 'inherit'],
});
const exited = once(demo, 'exit');
try {
  await photographChat(browser, await addressOf(demo));
} finally {
  await browser.close();
  demo.kill();
  await exited;
  rmSync(folder, { recursive: true, force: true });
}
