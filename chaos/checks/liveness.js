import { openWorkIn } from '../settle.js';

/** On a busy machine a turn may run out of time. That ends it too. */
const FAIR_ENDS = [null, 'assistant-budget-exhausted', 'assistant-turn-timeout'];

export function* noConversationIsStuck({ conversations, lastMessages }) {
  for (const conversation of conversations) {
    const open = openWorkIn(conversation);
    if (open.length > 0)
      yield `The ${conversation.kind} ${conversation.id} has: ${open.join(', ')}.`;
  }
  for (const { conversationId, code, turn } of lastMessages) {
    if (turn?.status === 'queued' || !FAIR_ENDS.includes(turn?.errorCode)) {
      const result = code ?? turn?.errorCode ?? turn?.status;
      yield `A message to ${conversationId} after the faults came to ${result}.`;
    }
  }
}

export function* faultsAreNamedForWhatTheyAre({ conversations }) {
  for (const { id, messages, calls } of conversations) {
    if (messages.some(({ errorCode }) => errorCode === 'assistant-internal-error'))
      yield `A turn in ${id} failed with an internal error.`;
    for (const { invocationId, resultCode } of calls.filter(({ status }) => status === 'failed'))
      yield `The call ${invocationId} failed with ${resultCode}, though no tool ever fails.`;
  }
}
