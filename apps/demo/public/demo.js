import { startExport } from './export.js';
import { callApi, currentPersonId, SignedOutError, signIn, signOut } from './session.js';

const STATUS_NAMES = { active: 'Active', 'on-hold': 'On hold', done: 'Done' };

const element = (id) => document.getElementById(id);
const fromTemplate = (id) => element(id).content.cloneNode(true);

async function render() {
  const { model, people } = await callApi('demo/info');
  const person = people.find(({ id }) => id === currentPersonId());
  // Before the projects load, so that someone who is refused them can still switch.
  element('account').hidden = !person;
  element('account-name').textContent = person?.name ?? '';
  const projects = person && (await loadProjects());

  element('account').hidden = !projects;
  element('people-view').hidden = Boolean(projects);
  element('projects-view').hidden = !projects;
  element('stand-in').hidden = model !== null;
  element('model').hidden = model === null;
  element('model-name').textContent = model;
  if (projects) {
    element('projects').replaceChildren(...projects.map(projectCard));
    element('no-projects').hidden = projects.length > 0;
  } else {
    element('people').replaceChildren(...people.map(personCard));
  }
}

async function loadProjects() {
  try {
    return await callApi('demo/projects');
  } catch (error) {
    if (!(error instanceof SignedOutError)) throw error;
    signOut();
    return undefined;
  }
}

function personCard({ id, name, description }) {
  const card = fromTemplate('person');
  card.querySelector('.avatar').textContent = name.charAt(0);
  card.querySelector('strong').textContent = name;
  card.querySelector('.description').textContent = description;
  card.querySelector('button').addEventListener('click', () => update(() => signIn(id)));
  return card;
}

function projectCard({ name, status, notes }) {
  const card = fromTemplate('project');
  card.querySelector('h2').textContent = name;
  card.querySelector('.badge').textContent = STATUS_NAMES[status];
  card.querySelector('.badge').dataset.status = status;
  card.querySelector('.notes').append(...notes.map(noteItem));
  card.querySelector(notes.length > 0 ? '.no-notes' : '.notes').remove();
  return card;
}

function noteItem({ text }) {
  const item = document.createElement('li');
  item.textContent = text;
  return item;
}

async function exportProjects() {
  const status = element('export-status');
  try {
    const link = document.createElement('a');
    link.href = `/console/chats/${await startExport()}`;
    link.textContent = 'Open the chat';
    status.replaceChildren('The export has started. ', link);
  } catch (error) {
    status.textContent = error.message;
  }
}

/** Draws the page afresh, after `changePerson` if that is given. */
async function update(changePerson) {
  try {
    await changePerson?.();
    if (changePerson) element('export-status').replaceChildren();
    await render();
    element('problem').hidden = true;
    if (changePerson) document.querySelector('section:not([hidden]) h1').focus();
  } catch (error) {
    element('problem').hidden = false;
    element('problem-text').textContent = error.message;
  }
}

element('switch').addEventListener('click', () => update(signOut));
element('export').addEventListener('click', exportProjects);
element('retry').addEventListener('click', () => update());
// Coming back from the assistant, by the back button or from another tab, shows what it changed.
addEventListener('pageshow', () => update());
document.addEventListener('visibilitychange', () => document.hidden || update());
