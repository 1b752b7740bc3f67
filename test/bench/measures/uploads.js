import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { takeTurn } from '../support/chat-client.js';
import { format, mapAtOnce, miss, printTable, range } from '../support/figures.js';
import { withServer } from '../support/servers.js';

const UPLOADS = 10;
const FILE_BYTES = 20 * 1024 * 1024;
const MOST_ADDED_MB = 150;
const PACE_MS = 10;
const SAMPLE_EVERY_MS = 10;

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** Drawn at random, so that nothing on the way can compress them to nothing. */
const rows = () =>
  randomBytes(FILE_BYTES / 2)
    .toString('hex')
    .replace(/(.{30}).(.{30})../g, '$1;$2;\n');

const FILES = {
  CSV: () => ({ name: 'rows.csv', bytes: Buffer.from(rows()) }),
  PNG: () => {
    const image = Buffer.from(PIXEL, 'base64');
    return {
      name: 'photo.png',
      bytes: Buffer.concat([image, randomBytes(FILE_BYTES - image.length)]),
    };
  },
};

/** Empty for a process that has just ended. */
function procOf(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const childrenOf = (pid) => procOf(pid, `task/${pid}/children`).split(' ').filter(Boolean);

/** Of the processes that the server starts to read files. Node's own code is shared, and not counted. */
function readersKb() {
  const readers = childrenOf(process.pid)
    .flatMap(childrenOf)
    .filter((pid) => procOf(pid, 'cmdline').includes('reading/worker'));
  const sizes = readers.map((pid) => /RssAnon:\s+(\d+)/.exec(procOf(pid, 'status'))?.[1] ?? 0);
  return sizes.reduce((sum, kb) => sum + Number(kb), 0);
}

/** Not with `fetch`, whose copying of the file would hold up this process, and pass for a pause of the server. */
async function upload({ origin, tokenOf }, person, id, { name, bytes }) {
  const sending = request(`${origin}/api/assistant/conversations/${id}/files`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${tokenOf(person)}`,
      'content-type': 'multipart/form-data; boundary=end-of-the-file',
    },
  });
  sending.write(
    `--end-of-the-file\r\nContent-Disposition: form-data; name="file"; filename="${name}"\r\n\r\n`,
  );
  sending.write(bytes);
  sending.end('\r\n--end-of-the-file--\r\n');
  const [response] = await once(sending, 'response');
  return json(response);
}

/** Someone else's answer, which goes on until the model is released. */
async function listen(server, model) {
  const client = server.clientAs('listener');
  const { id } = await client.createConversation({ agentId: 'assistant' });
  const events = (await client.send(id, { text: `held ${PACE_MS}` }))[Symbol.asyncIterator]();
  while ((await events.next()).value.type !== 'message.delta');
  await fetch(`${model.origin}/start`, { method: 'POST' });
  const pauses = [];
  const ended = (async () => {
    for (let last = performance.now(); !(await events.next()).done; last += pauses.at(-1))
      pauses.push(performance.now() - last);
  })();
  return async () => {
    await fetch(`${model.origin}/release`, { method: 'POST' });
    await ended;
    return Math.max(...pauses);
  };
}

async function measure(server, model, kind) {
  const file = FILES[kind]();
  const senders = await mapAtOnce(range(UPLOADS), 1, async (index) => {
    const chat = server.chatAs(`person-${index}`);
    const id = await chat.create();
    await takeTurn(chat, id, 'chat');
    return (sent) => upload(server, `person-${index}`, id, sent);
  });
  await senders[0]({ name: 'first.txt', bytes: 'A first, small one.' });
  const stopListening = await listen(server, model);

  const idleKb = server.residentKb();
  const samples = [];
  const sampling = setInterval(
    () => samples.push([server.residentKb() - idleKb, readersKb()]),
    SAMPLE_EVERY_MS,
  );
  const startedAt = performance.now();
  const stored = await Promise.all(senders.map((send) => send(file)));
  const seconds = (performance.now() - startedAt) / 1000;
  clearInterval(sampling);
  await sleep(PACE_MS);
  const pauseMs = await stopListening();

  if (stored.some(({ size }) => size !== FILE_BYTES)) miss(`A ${kind} was not stored whole.`);
  const serverMb = Math.max(...samples.map(([own]) => own)) / 1024;
  const allMb = Math.max(...samples.map(([own, readers]) => own + readers)) / 1024;
  if (allMb >= MOST_ADDED_MB) miss(`${UPLOADS} uploads of ${kind} added ${format(allMb)} MB.`);
  return [kind, format(seconds, 1), format(serverMb), format(allMb), format(pauseMs)];
}

export async function uploads(bench) {
  const measured = await mapAtOnce(Object.keys(FILES), 1, (kind) =>
    withServer('demo', bench, (server) => measure(server, bench.model, kind)),
  );
  printTable(`${UPLOADS} uploads of 20 MB at once`, [
    [
      'File',
      'Seconds',
      'Added to the server, MB',
      'With its readers, MB',
      'Longest pause in a stream, ms',
    ],
    ...measured,
  ]);
}
