import type { BrowserContextOptions, Page } from 'playwright-core';
import type { Host } from '../../support/host.js';
import type { Person } from '../../support/person.js';
import { useBrowser } from './browser.js';

/** The console as a person finds their way in it: by role and by name. */
export class ConsolePage {
  constructor(
    readonly page: Page,
    readonly person: Person,
  ) {}

  get composer() {
    return this.page.getByRole('textbox', { name: 'Message', exact: true });
  }

  get questions() {
    return this.page.getByRole('article', { name: 'You' });
  }

  get answer() {
    return this.page.getByRole('article', { name: 'Assistant' }).last();
  }

  get applicationMessages() {
    return this.page.getByRole('article', { name: 'Application' });
  }

  get chats() {
    return this.page.getByRole('navigation', { name: 'Chats' }).getByRole('link');
  }

  get alert() {
    return this.page.getByRole('alert');
  }

  get conversationId() {
    return this.page.url().split('/').at(-1);
  }

  card(name = 'Add a note') {
    return this.page.getByRole('group', { name });
  }

  button(name: string) {
    return this.page.getByRole('button', { name, exact: true });
  }

  async ask(text: string) {
    await this.composer.fill(text);
    await this.button('Send').click();
  }
}

interface Visit extends BrowserContextOptions {
  person?: Person;
  path?: string;
  /** Another node than the suite's host. */
  node?: Host;
  /** Runs before the page loads. */
  prepare?: (page: Page) => unknown;
}

/** Gives the suite a way to open the console, by default as someone new with a stored token. */
export function useConsole(host: Host) {
  const newPage = useBrowser();
  return async ({
    person = host.person(),
    path = '',
    node = host,
    prepare,
    ...options
  }: Visit = {}) => {
    const localStorage = person.token
      ? [{ name: 'nest-assistant.token', value: person.token }]
      : [];
    const storageState = { cookies: [], origins: [{ origin: node.origin, localStorage }] };
    const page = await newPage(node.origin, { storageState, ...options });
    await prepare?.(page);
    await page.goto(`/console${path}`);
    return new ConsolePage(page, person);
  };
}
