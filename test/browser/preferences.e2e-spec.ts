import { eventually } from '../support/wait.js';
import { expectText, expectValue } from './support/browser.js';
import { useConsole } from './support/console-page.js';
import { proposeNote, useNotesHost } from './support/notes-host.js';

const host = useNotesHost({ locales: ['en', 'nl'] });
const open = useConsole(host);

it('saves how answers are written, and keeps the form over a reload and when saving fails', async () => {
  const ui = await open();
  await ui.button('Preferences').click();
  for (const name of ['Direct', 'Short', 'Formal']) {
    await ui.page.getByRole('radio', { name, exact: true }).check();
  }
  const instructions = ui.page.getByLabel('Your own instructions');
  await instructions.fill('Use lists.');
  await ui.page.reload();
  await ui.button('Preferences').click();
  await expectValue(instructions, 'Use lists.');
  await ui.page.route('**/preferences', (route) => route.abort(), { times: 1 });
  await ui.button('Save').click();
  await expectText(ui.alert, 'The assistant cannot be reached.');
  await ui.button('Save').click();
  await ui.page.getByRole('dialog').waitFor({ state: 'detached' });

  expect(await ui.person.client.getPreferences()).toEqual({
    style: 'direct',
    responseLength: 'short',
    addressForm: 'formal',
    customInstructions: 'Use lists.',
  });
  expect(await ui.page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('Use lists.');
  await ui.button('Preferences').click();
  await instructions.fill('Never mind.');
  await ui.button('Cancel').click();
  await ui.button('Preferences').click();
  await expectValue(instructions, 'Use lists.');
});

it('remembers the chosen language and appearance', async () => {
  const ui = await open({ colorScheme: 'light' });
  const background = () => ui.page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await ui.button('Preferences').click();
  await ui.page.getByLabel('Language').selectOption('Nederlands');
  await ui.page.getByRole('radio', { name: 'Dark' }).check();
  await ui.button('Save').click();
  await ui.button('Voorkeuren').waitFor();

  await ui.page.reload();
  await ui.button('Voorkeuren').waitFor();
  await eventually(async () => expect(await background()).not.toBe(light));
});

it('speaks Dutch to a Dutch browser, and has the server do so too', async () => {
  host.model.script(proposeNote(), { status: 400 });
  const ui = await open({ locale: 'nl-BE' });
  await ui.page.getByRole('textbox', { name: 'Bericht' }).fill('Voeg een notitie toe');
  await ui.button('Versturen').click();
  await expectText(ui.card('Notitie toevoegen'), 'Verloopt over');
  await ui.button('Goedkeuren').click();

  await expectText(ui.page.getByRole('article').last(), 'Het taalmodel is niet goed ingesteld.');
  expect(await ui.page.locator('html').getAttribute('lang')).toBe('nl');
});
