import { element, fromTemplate, withText } from './page.js';
import { callApi } from './session.js';

const REFUSALS = {
  'assistant-four-eyes-required':
    'This began with you, so another approver has to decide. Switch person.',
  'assistant-approval-policy-denied': 'An approver has to decide. Switch person.',
  'assistant-consult-asker-decides': 'Whoever asked Triage decides this, in their chat.',
};
const UNDER_WAY = ['approved', 'executing'];

let shown;

/** What agents have open on a project. `isBusy` says that more is about to change. */
export async function loadWork(projectId) {
  const { role, agents } = await callApi(`assistant/subjects/project/${projectId}/work`);
  const proposals = agents.flatMap((agent) => agent.proposals);
  return {
    role,
    pending: proposals.filter(({ status }) => status === 'pending'),
    isBusy:
      agents.some(({ activeRun }) => activeRun) ||
      proposals.some(({ status }) => UNDER_WAY.includes(status)),
  };
}

/** `act` gets each decision, as a function that makes it. */
export function showProposals({ pending, isBusy }, act) {
  element('triage-status').textContent = isBusy ? 'Triage is working…' : '';
  element('no-proposals').hidden = isBusy || pending.length > 0;
  // Drawing the same again would take the focus from a button.
  if (shown === JSON.stringify(pending)) return;
  shown = JSON.stringify(pending);
  element('proposals').replaceChildren(...pending.map((proposal) => proposalItem(proposal, act)));
}

function proposalItem(
  { approvalId, proposalHash, toolId, presentation, canDecide, reasonCode },
  act,
) {
  const item = fromTemplate('proposal');
  item.querySelector('strong').textContent = presentation?.summary ?? toolId;
  for (const { label, value } of presentation?.fields ?? []) {
    item.querySelector('dl').append(withText('dt', label), withText('dd', value));
  }
  item.querySelector('.refusal').textContent = REFUSALS[reasonCode] ?? '';
  item.querySelector('.decisions').hidden = !canDecide;
  for (const button of item.querySelectorAll('button')) {
    const decision = { decision: button.value, expectedProposalHash: proposalHash };
    button.addEventListener('click', () => {
      element('proposals-title').focus();
      act(() => callApi(`assistant/approvals/${approvalId}/decisions`, decision));
    });
  }
  return item;
}
