import { createAssistant } from './assistant.js';
import { element, keepFresh, showFrame, showProblem, showStatus, withText } from './page.js';
import { callApi, currentToken, SignedOutError, signOut } from './session.js';

/** The assistant can open another project without a reload, so it is read anew each time. */
const projectId = () => encodeURIComponent(new URLSearchParams(location.search).get('id') || 'p1');

let shownProject;
let shownTo;
let renderCount = 0;
let isReporting = false;

function switchPerson() {
  signOut();
  const here = location.pathname + location.search + location.hash;
  location.replace(`/?returnTo=${encodeURIComponent(here)}`);
}

async function render() {
  const number = ++renderCount;
  const id = projectId();
  const { person } = await showFrame();
  if (!person) return switchPerson();
  // Another tab has switched person, and the chat here is still the last one's.
  if (shownTo && shownTo !== person.id) return location.reload();
  const { role } = await callApi(`assistant/subjects/project/${id}/work`);
  const project = await callApi(`demo/projects/${id}`);
  // A slow answer must not undo a later one.
  if (number < shownProject?.number) return;

  shownProject = { ...project, number };
  document.title = `${project.name} · nest-assistant demo`;
  element('name').textContent = project.name;
  showStatus(element('status'), project.status);
  element('notes').replaceChildren(...project.notes.map(({ text }) => withText('li', text)));
  element('no-notes').hidden = project.notes.length > 0;
  element('report').hidden = role === 'reader';
  element('proposals').setAttribute('subject-id', project.id);
  element('project-view').hidden = false;
  if (shownTo) return;

  shownTo = person.id;
  element('assistant').append(createAssistant(() => shownProject, update));
  if (location.hash === '#issue') element('issue').focus();
}

async function update() {
  try {
    await render();
    showProblem(undefined);
  } catch (error) {
    if (error instanceof SignedOutError) switchPerson();
    else showProblem(error);
  }
}

function setReporting(value) {
  isReporting = value;
  element('report').querySelector('button').setAttribute('aria-disabled', String(value));
}

async function reportIssue() {
  const title = element('issue').value;
  setReporting(true);
  try {
    await callApi(`demo/projects/${encodeURIComponent(shownProject.id)}/issues`, { title });
    // The next issue may have been typed meanwhile.
    if (element('issue').value === title) element('report').reset();
    showProblem(undefined);
  } catch (error) {
    await update();
    showProblem(error);
  } finally {
    setReporting(false);
  }
}

element('proposals').options = { baseUrl: '/api/assistant', token: currentToken };
element('report').addEventListener('submit', (event) => {
  event.preventDefault();
  if (!isReporting) void reportIssue();
});
element('switch').addEventListener('click', switchPerson);
addEventListener('assistant-turn-end', update);
addEventListener('assistant-proposal-change', update);
addEventListener('popstate', update);
keepFresh(update);
