import { AssistantClientError, type Receipt } from 'nest-assistant/client';

/** A receipt may say that nothing will run, which to the person who asked is a refusal. */
export function expectAccepted(receipt: Receipt): Receipt {
  const { outcome, reasonCode } = receipt;
  if (outcome !== 'rejected' && outcome !== 'ignored') return receipt;
  const code = reasonCode ?? 'assistant-conversation-busy';
  throw new AssistantClientError(202, { code, message: `The run was ${outcome}.` });
}
