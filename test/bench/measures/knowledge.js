import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import jwt from 'jsonwebtoken';
import { AssistantClient } from 'nest-assistant/client';
import {
  commonWords,
  documentAt,
  DOCUMENTS_PER_TOPIC,
  questionOn,
  topicOf,
} from '../knowledge/corpus.js';
import { plainBm25 } from '../knowledge/plain-bm25.js';
import { createDatabase } from '../support/database.js';
import { format, mapAtOnce, median, miss, printTable, range } from '../support/figures.js';
import { startProcess } from '../support/processes.js';

const HOST = fileURLToPath(new URL('../knowledge/host.js', import.meta.url));
const SIZES = [10_000, 100_000];
const LONG_DOCUMENTS = 3000;
const LOADED_AT_ONCE = 1000;
const QUESTIONS = 100;
const BOUNDS = { ms: 100, ratio: 3, quality: 0.95 };

/** Who asks, and the question with a given number. */
const WORKLOADS = {
  '3 words': ['all', (number) => questionOn(number, 3)],
  '12 words': ['all', (number) => questionOn(number, 12)],
  '60 words': ['all', (number) => questionOn(number, 60)],
  '30 of the 100 commonest words': ['all', (number) => commonWords(number, 30)],
  '12 words, by someone who sees 1%': ['few', (number) => questionOn(number, 12)],
};

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

async function startHost(database) {
  const secret = randomUUID();
  const env = { DATABASE_URL: database.url, JWT_SECRET: secret, OPENAI_API_KEY: 'unused' };
  const { origin, stop } = await startProcess([HOST], env);
  const clientOf = (sub) =>
    new AssistantClient({
      baseUrl: `${origin}/api/assistant`,
      token: jwt.sign({ sub }, secret, { expiresIn: '1d' }),
    });
  const clients = { all: clientOf('all'), few: clientOf('few') };
  return {
    stop,
    search: (who, collection, query) => clients[who].knowledge.search(collection, { query }),
    async load(collection, first, end) {
      for (let from = first; from < end; from += LOADED_AT_ONCE) {
        const query = new URLSearchParams({ collection, from, count: LOADED_AT_ONCE });
        assert((await fetch(`${origin}/load?${query}`)).ok);
      }
    },
  };
}

async function medianMs(host, [who, question]) {
  const time = async (number) => {
    const startedAt = performance.now();
    const found = await host.search(who, 'short', question(number));
    assert(found.length > 0);
    return performance.now() - startedAt;
  };
  // Other questions warm the process up, so that the measured ones find no more in a cache than usual.
  await mapAtOnce(range(QUESTIONS), 1, (number) => time(QUESTIONS + number));
  return median(await mapAtOnce(range(QUESTIONS), 1, time));
}

/** A document is relevant if it is on the question's topic. */
function ndcgAtTen(ids, topic) {
  const gain = (flags) => flags.reduce((sum, flag, at) => sum + flag / Math.log2(at + 2), 0);
  const ideal = range(DOCUMENTS_PER_TOPIC).map(() => 1);
  return gain(ids.map((id) => Number(topicOf(Number(id)) === topic))) / gain(ideal);
}

async function rankingRows(host, collection, size) {
  const plain = plainBm25(range(size).map((number) => documentAt(number, collection === 'long')));
  return mapAtOnce([12, 60], 1, async (words) => {
    const answers = await mapAtOnce(range(QUESTIONS), 1, async (topic) => {
      const question = questionOn(topic, words);
      const found = await host.search('all', collection, question);
      return { ours: found.map(({ documentId }) => documentId), theirs: plain(question) };
    });
    const [ours, theirs] = ['ours', 'theirs'].map((whose) =>
      mean(answers.map((answer, topic) => ndcgAtTen(answer[whose], topic))),
    );
    const shared = mean(
      answers.map((one) => one.ours.filter((id) => one.theirs.includes(id)).length),
    );
    const label = `${format(size)} ${collection} documents, ${words} words`;
    if (ours < BOUNDS.quality * theirs)
      miss(`${label}: nDCG@10 is under ${BOUNDS.quality} of BM25's.`);
    return [
      label,
      ...[ours, theirs, ours / theirs].map((value) => format(value, 3)),
      format(shared, 1),
    ];
  });
}

function printTimes([small, large]) {
  const rows = Object.keys(WORKLOADS).map((label, at) => {
    const ratio = large[at] / small[at];
    if (large[at] > BOUNDS.ms || ratio > BOUNDS.ratio)
      miss(`A search with ${label} takes over ${BOUNDS.ms} ms, or ${BOUNDS.ratio} times as long.`);
    return [label, format(small[at], 1), format(large[at], 1), format(ratio, 2)];
  });
  const head = ['Question', ...SIZES.map((size) => `${format(size)} passages`), 'Ratio'];
  printTable('A search right after a bulk load, in ms', [head, ...rows]);
}

export async function knowledge({ postgresUrl }) {
  const database = await createDatabase(postgresUrl);
  const host = await startHost(database);
  try {
    // Without statistics and with every dead row, which is the worst that a search can meet.
    const tables = await database.rows(
      `SELECT relid::regclass FROM pg_stat_user_tables WHERE relname LIKE 'knowledge%'`,
    );
    for (const { relid } of tables)
      await database.rows(`ALTER TABLE ${relid} SET (autovacuum_enabled = false)`);
    const times = await mapAtOnce([...SIZES.entries()], 1, async ([at, size]) => {
      const [from, startedAt] = [SIZES[at - 1] ?? 0, performance.now()];
      await host.load('short', from, size);
      const perSecond = ((size - from) * 1000) / (performance.now() - startedAt);
      console.error(`Loaded ${format(size)} passages, at ${format(perSecond)} a second`);
      return mapAtOnce(Object.values(WORKLOADS), 1, (workload) => medianMs(host, workload));
    });
    printTimes(times);
    await host.load('long', 0, LONG_DOCUMENTS);
    printTable('The ranking against a plain BM25, on made-up text', [
      ['', 'nDCG@10', 'Of plain BM25', 'Ratio', 'Same among the first 10'],
      ...(await rankingRows(host, 'long', LONG_DOCUMENTS)),
      ...(await rankingRows(host, 'short', SIZES[1])),
    ]);
  } finally {
    await host.stop();
    await database.drop();
  }
}
