import { startExport } from './export.js';
import { callApi, currentPersonId, SignedOutError, signIn, signOut } from './session.js';
import { loadTriage, showTriage } from './triage.js';

const STATUS_NAMES = { active: 'Active', 'on-hold': 'On hold', done: 'Done' };

const REDRAW_MS = 500;

let redraw;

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
    showProjects(projects);
    element('no-projects').hidden = projects.length > 0;
  } else {
    element('people').replaceChildren(...people.map(personCard));
  }
}

/** Draws again while an agent is at work, and keeps what the person is typing. */
function showProjects(projects) {
  const typed = new Map(
    [...element('projects').children].map((card) => [card.id, card.querySelector('input')]),
  );
  const focused = document.activeElement;
  element('projects').replaceChildren(...projects.map(projectCard));
  for (const card of element('projects').children) {
    if (typed.has(card.id)) card.querySelector('input').replaceWith(typed.get(card.id));
  }
  focused?.focus();
  if (projects.some(({ triage }) => triage.isBusy)) redrawSoon();
}

function redrawSoon() {
  clearTimeout(redraw);
  redraw = setTimeout(() => update(), REDRAW_MS);
}

/** What an action sets off begins just after its answer, so the page looks once more. */
async function act(action) {
  try {
    await action();
    await update();
    redrawSoon();
  } catch (error) {
    showProblem(error);
  }
}

function showProblem({ message }) {
  element('problem').hidden = false;
  element('problem-text').textContent = message;
}

async function loadProjects() {
  try {
    // Triage first: once it has nothing under way, what is read next includes all that it did.
    const listed = await callApi('demo/projects');
    const work = new Map(
      await Promise.all(listed.map(async ({ id }) => [id, await loadTriage(id)])),
    );
    const projects = await callApi('demo/projects');
    return projects
      .filter(({ id }) => work.has(id))
      .map((project) => ({ ...project, triage: work.get(project.id) }));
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

function projectCard({ id, name, status, notes, triage }) {
  const card = fromTemplate('project');
  card.firstElementChild.id = id;
  showTriage(card, id, triage, act);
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
    showProblem(error);
  }
}

element('switch').addEventListener('click', () => update(signOut));
element('export').addEventListener('click', exportProjects);
element('retry').addEventListener('click', () => update());
// Coming back from the assistant, by the back button or from another tab, shows what it changed.
addEventListener('pageshow', () => update());
document.addEventListener('visibilitychange', () => document.hidden || update());
