import assert from 'node:assert';
import { takeTurn } from '../support/chat-client.js';
import { format, mapAtOnce, median, miss, printTable, range } from '../support/figures.js';
import { withServer } from '../support/servers.js';

const OWN_MESSAGES = 10_000;
const OTHERS_MESSAGES = [100_000, 1_000_000];
const MESSAGES_PER_CHAT = 20;
const REQUESTS = 15;
const MAX_RATIO = 1.3;

const SENTENCE = 'The budget for the café in Tromsø was agreed on Monday, and the work goes on. ';

/** What is searched for, and how many of the person's chats have it. */
const SEARCHES = {
  'A word in every message': ['budget', OWN_MESSAGES / MESSAGES_PER_CHAT],
  'A word in one message': ['ref-7.3;', 1],
  'A word in none': ['strasse', 0],
  'Three words, of which the last is in none': ['tromso cafe 東京', 0],
};

/** Questions have about 90 characters, and answers about 950. */
async function addChats(database, messages, owner) {
  await database.rows(
    `WITH chats AS (
      SELECT gen_random_uuid() AS id, n FROM generate_series(1, ${messages / MESSAGES_PER_CHAT}) n),
    added AS (
      INSERT INTO nhai.conversations
      SELECT copy.* FROM (SELECT original FROM nhai.conversations original LIMIT 1) template, chats,
        json_populate_record(original, json_build_object('id', chats.id, 'owner_id', ${owner})) copy)
    INSERT INTO nhai.messages (id, conversation_id, sequence, role, content, created_at)
    SELECT gen_random_uuid(), id, place, (ARRAY['assistant', 'user'])[place % 2 + 1],
      json_build_object('version', 1, 'parts', json_build_array(json_build_object('type', 'text', 'text',
        concat(repeat($1, 12 - place % 2 * 11), 'ref-', n, '.', place, ';')))), now()
    FROM generate_series(1, ${MESSAGES_PER_CHAT}) place, chats`,
    [SENTENCE],
  );
  await database.rows('VACUUM ANALYZE');
}

async function medianMs(client, [words, total]) {
  const time = async () => {
    const startedAt = performance.now();
    assert.equal((await client.listConversations({ search: words })).total, total);
    return performance.now() - startedAt;
  };
  await mapAtOnce(range(3), 1, time);
  return median(await mapAtOnce(range(REQUESTS), 1, time));
}

export async function search(bench) {
  const [small, large] = await withServer('demo', bench, async (server) => {
    const chat = server.chatAs('deputy');
    await takeTurn(chat, await chat.create(), 'other');
    await addChats(server.database, OWN_MESSAGES, `'lead'`);
    return mapAtOnce([...OTHERS_MESSAGES.entries()], 1, async ([index, messages]) => {
      const more = messages - (OTHERS_MESSAGES[index - 1] ?? 0);
      await addChats(server.database, more, `'person-${index}-' || n / 50`);
      const client = server.clientAs('lead');
      return mapAtOnce(Object.values(SEARCHES), 1, (each) => medianMs(client, each));
    });
  });
  const rows = Object.keys(SEARCHES).map((name, index) => {
    const ratio = large[index] / small[index];
    if (ratio > MAX_RATIO) miss(`${name}: other people's messages slow the search down.`);
    return [name, format(small[index], 1), format(large[index], 1), format(ratio, 2)];
  });
  printTable(`A search in a person's ${format(OWN_MESSAGES)} messages, in ms`, [
    ['', ...OTHERS_MESSAGES.map((count) => `Beside ${format(count)} of others`), 'Ratio'],
    ...rows,
  ]);
}
