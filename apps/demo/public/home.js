import { startExport } from './export.js';
import { hideMcpConnection, showMcpConnection } from './mcp.js';
import {
  element,
  fromTemplate,
  keepFresh,
  showFrame,
  showProblem,
  showStatus,
  withText,
} from './page.js';
import { callApi, SignedOutError, signIn, signOut } from './session.js';

/** The page that whoever is picked goes back to. Anyone can write such a link, so it must be one of ours. */
const returnTo = URL.parse(
  new URLSearchParams(location.search).get('returnTo') ?? '',
  location.origin,
);
const goesBack = returnTo?.origin === location.origin && returnTo.pathname !== '/';
let isExporting = false;

const projectPage = (id) => `/project.html?id=${encodeURIComponent(id)}`;
const count = (number, noun) => `${number || 'No'} ${noun}${number === 1 ? '' : 's'}`;

async function render() {
  const { people, person } = await showFrame();
  const projects = person && (await loadProjects());
  element('account').hidden = !projects;
  element('people-view').hidden = Boolean(projects);
  element('projects-view').hidden = !projects;
  if (projects) {
    element('projects').replaceChildren(...projects.map(projectCard));
    element('no-projects').hidden = projects.length > 0;
  } else {
    element('people').replaceChildren(...people.map(personCard));
  }
}

async function loadProjects() {
  try {
    const projects = await callApi('demo/projects');
    if (projects.length === 0) return projects;
    const subjectIds = projects.map(({ id }) => id);
    const work = await callApi('assistant/subjects/project/summary', { subjectIds });
    return projects.map((project) => ({
      ...project,
      openProposals: work.find(({ subjectId }) => subjectId === project.id)?.openProposals ?? 0,
    }));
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
  card.querySelector('button').addEventListener('click', () => update(() => pick(id)));
  return card;
}

async function pick(personId) {
  await signIn(personId);
  if (goesBack) location.replace(returnTo.href);
}

function projectCard({ id, name, status, notes, openProposals }) {
  const card = fromTemplate('project');
  card.querySelector('a').href = projectPage(id);
  card.querySelector('strong').textContent = name;
  card.querySelector('.description').textContent =
    `${count(notes.length, 'note')} · ${count(openProposals, 'open proposal')}`;
  showStatus(card.querySelector('.badge'), status);
  return card;
}

async function exportProjects() {
  if (isExporting) return;
  isExporting = true;
  const status = element('export-status');
  try {
    const link = withText('a', 'Open the chat');
    link.href = `/console/chats/${await startExport()}`;
    status.replaceChildren('The export has started. ', link);
  } catch (error) {
    status.textContent = error.message;
  }
  isExporting = false;
}

/** Draws the page afresh, after `changePerson` if that is given. */
async function update(changePerson) {
  try {
    await changePerson?.();
    if (changePerson) {
      element('export-status').replaceChildren();
      hideMcpConnection();
    }
    await render();
    showProblem(undefined);
    if (changePerson) document.querySelector('section:not([hidden]) h1').focus();
  } catch (error) {
    showProblem(error);
  }
}

element('switch').addEventListener('click', () => update(signOut));
element('export').addEventListener('click', exportProjects);
element('mcp').addEventListener('click', () => showMcpConnection().catch(showProblem));
keepFresh(update);
