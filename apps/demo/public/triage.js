import { callApi } from './session.js';

const REFUSALS = {
  'assistant-four-eyes-required':
    'You reported this, so another approver has to decide. Switch person.',
  'assistant-approval-policy-denied': 'An approver has to decide. Switch person.',
};
const UNDER_WAY = ['approved', 'executing'];

/** What the triage agent has open on a project. `isBusy` says that more is about to change. */
export async function loadTriage(projectId) {
  const { role, agents } = await callApi(`assistant/subjects/project/${projectId}/work`);
  const { activeRun, proposals = [] } = agents.find(({ agentId }) => agentId === 'triage') ?? {};
  return {
    mayReport: role !== 'reader',
    pending: proposals.filter(({ status }) => status === 'pending'),
    isBusy: Boolean(activeRun) || proposals.some(({ status }) => UNDER_WAY.includes(status)),
  };
}

/** `act` gets each thing that the person does, as a function that does it. */
export function showTriage(card, projectId, { mayReport, pending, isBusy }, act) {
  card
    .querySelector('.proposals')
    .append(...pending.map((proposal) => proposalItem(proposal, act)));
  card.querySelector('.triage-status').textContent = isBusy ? 'Triage is working…' : '';
  const form = card.querySelector('form');
  form.hidden = !mayReport;
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    act(async () => {
      await callApi(`demo/projects/${projectId}/issues`, { title: form.elements.title.value });
      form.reset();
    });
  });
}

function proposalItem(
  { approvalId, proposalHash, summary, presentation, canDecide, reasonCode },
  act,
) {
  const item = document.getElementById('proposal').content.cloneNode(true);
  item.querySelector('strong').textContent = presentation?.summary ?? summary;
  for (const { label, value } of presentation?.fields ?? []) {
    item
      .querySelector('dl')
      .append(
        Object.assign(document.createElement('dt'), { textContent: label }),
        Object.assign(document.createElement('dd'), { textContent: value }),
      );
  }
  item.querySelector('.refusal').textContent = REFUSALS[reasonCode] ?? '';
  item.querySelector('.decisions').hidden = !canDecide;
  for (const button of item.querySelectorAll('button')) {
    const decision = { decision: button.value, expectedProposalHash: proposalHash };
    button.addEventListener('click', () =>
      act(() => callApi(`assistant/approvals/${approvalId}/decisions`, decision)),
    );
  }
  return item;
}
