import { callApi, currentPersonId } from './session.js';

const STATUS_NAMES = { active: 'Active', 'on-hold': 'On hold', done: 'Done' };

export const element = (id) => document.getElementById(id);
export const fromTemplate = (id) => element(id).content.cloneNode(true);
export const withText = (tag, textContent) =>
  Object.assign(document.createElement(tag), { textContent });

/** Fills in what every page has above its content. `person` is whoever is signed in, if anyone. */
export async function showFrame() {
  const { model, people } = await callApi('demo/info');
  const person = people.find(({ id }) => id === currentPersonId());
  element('account').hidden = !person;
  element('account-name').textContent = person?.name ?? '';
  element('stand-in').hidden = model !== null;
  element('model').hidden = model === null;
  element('model-name').textContent = model;
  return { people, person };
}

export function showStatus(badge, status) {
  badge.textContent = STATUS_NAMES[status];
  badge.dataset.status = status;
}

/** Without an error, it takes the last one away. */
export function showProblem(error) {
  element('problem').hidden = !error;
  element('problem-text').textContent = error?.message ?? '';
}

/** Coming back from the console, by the back button or from another tab, shows what it changed. */
export function keepFresh(update) {
  element('retry').addEventListener('click', () => update());
  addEventListener('pageshow', () => update());
  document.addEventListener('visibilitychange', () => document.hidden || update());
}
