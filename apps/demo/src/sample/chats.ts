import type { Cast } from './cast.js';
import { DELTA, ECHO } from './sample-projects.repository.js';

interface Chat {
  people: string[];
  title: string;
  /** What the assistant proposes in reply is approved. */
  messages: string[];
}

const CHATS: Chat[] = [
  {
    people: ['lead', 'deputy', 'member', 'viewer', 'admin'],
    title: 'how Delta stands',
    messages: [`Tell me about ${DELTA.name}`, 'What is its budget?'],
  },
  {
    people: ['lead'],
    title: 'a note on Echo',
    messages: [`Add a note to ${ECHO.name}: Sample: the review moves to Thursday.`],
  },
  { people: ['lead'], title: 'consulting Triage', messages: [`Ask Triage about ${ECHO.name}`] },
];

/** Gives their ids. */
export async function playChats(cast: Cast): Promise<string[]> {
  const ids: string[] = [];
  for (const chat of CHATS)
    ids.push(...(await Promise.all(chat.people.map((user) => play(cast, user, chat)))));
  return ids;
}

async function play(cast: Cast, user: string, { title, messages }: Chat): Promise<string> {
  const client = await cast.as(user);
  const { id } = await client.createConversation({
    agentId: 'assistant',
    title: `Sample: ${title}`,
  });
  for (const text of messages) {
    const { approval } = await (await client.send(id, { text })).collect();
    if (approval) await (await client.decide(id, approval, { decision: 'approve' })).collect();
  }
  return id;
}
