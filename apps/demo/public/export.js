import { callApi } from './session.js';

/** Gives the id of the chat that the export reports to: the latest, or else a new one. */
export async function startExport() {
  const { items } = await callApi('assistant/conversations?itemsPerPage=1');
  const { id } = items[0] ?? (await createChat());
  await callApi('demo/exports', { conversationId: id });
  return id;
}

async function createChat() {
  const [agent] = await callApi('assistant/agents');
  return callApi('assistant/conversations', { agentId: agent.id, title: 'Export' });
}
