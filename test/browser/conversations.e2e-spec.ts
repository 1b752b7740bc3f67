import { eventually } from '../support/wait.js';
import {
  DESKTOP,
  expectFocus,
  expectText,
  expectTexts,
  expectValue,
  PHONE,
} from './support/browser.js';
import { useConsole } from './support/console-page.js';
import { useNotesHost } from './support/notes-host.js';

const host = useNotesHost({ console: { signInUrl: '/login' } });
const open = useConsole(host);

async function personWithChats(...titles) {
  const person = host.person();
  for (const title of titles) {
    await person.client.createConversation({ agentId: 'helper', title });
    // Chats from the same millisecond have no order.
    await host.clock.advance(10);
  }
  return person;
}

it('searches by title, and says when nothing matches', async () => {
  const ui = await open({ person: await personWithChats('Apollo budget', 'Holidays') });
  await expectTexts(ui.chats, ['Holidays', 'Apollo budget']);
  await ui.page.getByRole('searchbox').fill('apollo');
  await expectTexts(ui.chats, ['Apollo budget']);
  await ui.page.getByRole('searchbox').fill('zeus');
  await expectText(
    ui.page.getByRole('navigation', { name: 'Chats' }),
    'No chat has “zeus” in its title or its messages.',
  );
});

it('can try again after a sign-in in another tab', async () => {
  const ui = await open({ person: host.person(null) });
  await ui.page.getByRole('link', { name: 'Sign in' }).waitFor();
  await ui.page.evaluate(`localStorage['nest-assistant.token'] = '${host.person().token}'`);
  await ui.button('Try again').click();
  await ui.composer.waitFor();
});

it('shows more chats on request', async () => {
  const titles = Array.from({ length: 32 }, (_, index) => `Chat ${index}`);
  const ui = await open({ person: await personWithChats(...titles) });
  await expectTexts(ui.chats, titles.toReversed().slice(0, 30));
  await ui.button('Show more').click();
  await expectTexts(ui.chats, titles.toReversed());
  expect(await ui.button('Show more').count()).toBe(0);
});

it('renames a chat by keyboard, gives the focus back, and keeps a title until it is cancelled', async () => {
  const ui = await open({ person: await personWithChats('Draft') });
  await ui.chats.click();
  await expectText(ui.page.getByRole('heading', { level: 1 }), 'Draft');
  await ui.chats.press('Tab');
  await ui.page.keyboard.press('Enter');
  await expectFocus(ui.page.getByLabel('Title'));
  await ui.page.keyboard.type('Planning');
  await ui.page.keyboard.press('Enter');

  await expectTexts(ui.chats, ['Planning']);
  await expectText(ui.page.getByRole('heading', { level: 1 }), 'Planning');
  await expectFocus(ui.button('Rename: Planning'));

  const title = ui.page.getByLabel('Title');
  await ui.button('Rename: Planning').press('Enter');
  await title.fill('Roadmap');
  await ui.page.setViewportSize(PHONE.viewport);
  await ui.button('Menu').waitFor();
  await ui.page.setViewportSize(DESKTOP.viewport);
  await ui.button('Rename: Planning').press('Enter');
  await expectValue(title, 'Roadmap');
  await ui.button('Cancel').click();
  await ui.button('Rename: Planning').press('Enter');
  await expectValue(title, 'Planning');
});

it('deletes the open chat after asking, and its address then says so', async () => {
  const ui = await open({ person: await personWithChats('Keep', 'Drop') });
  await ui.chats.first().click();
  await expectText(ui.page.getByRole('heading', { level: 1 }), 'Drop');
  const address = ui.page.url();
  await ui.button('Delete: Drop').click();
  await ui.button('Delete').click();

  await expectTexts(ui.chats, ['Keep']);
  await expectText(ui.page.getByRole('heading', { level: 1 }), 'How can I help?');
  await ui.page.goto(address);
  await expectText(ui.page.getByRole('main'), 'This chat does not exist, or it has been deleted.');
});

it('has the list behind a menu on a phone', async () => {
  const ui = await open({ person: await personWithChats('Planning'), ...PHONE });
  await ui.button('Menu').tap();
  await ui.chats.tap();
  await expectText(ui.page.getByRole('main'), 'No messages yet.');
  await eventually(async () => expect(await ui.page.getByRole('dialog').count()).toBe(0));
});
