// `npm run release:record` writes the dump and the answers for the version in package.json.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import type { Application } from '../e2e/fixtures/records/application.js';
import { makeEveryRecord } from '../e2e/fixtures/records/every-record.js';
import { emptyTables, rowsByTable } from '../e2e/fixtures/records/tables.js';
import { fileOf, migrationHashes } from './releases.js';

/** Long ago, so that a test that leant on today's date would fail from the start. */
const STARTS_AT = '2025-06-02T09:00:00Z';
const ALL = 'itemsPerPage=100';

function dump({ url }) {
  const options = ['--schema=nhai', '--rows-per-insert=1000', '--no-owner', '--no-privileges'];
  const text = execFileSync('pg_dump', [...options, url], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  // What only psql understands, and a setting that PostgreSQL 15 lacks.
  return text
    .replace(/^(\\(un)?restrict |SET transaction_timeout|--).*\n/gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trimStart();
}

/** Everything that the routes show of what is stored, as those who can see it. */
async function readEverything(application: Application, until: string) {
  const answers: any[] = [];
  const readerFor = (actorId, tenantId?) => async (path) => {
    const { status, body } = await application.as(actorId, tenantId).get(path);
    expect({ path, status }).toEqual({ path, status: 200 });
    answers.push({ actorId, tenantId, path, body });
    return body;
  };
  const rows = (query) => application.database.query(query);

  const people = await rows(
    "SELECT DISTINCT owner_id, tenant_id FROM nhai.conversations WHERE kind = 'chat' ORDER BY 1, 2",
  );
  for (const { owner_id, tenant_id } of people) {
    const read = readerFor(owner_id, tenant_id || undefined);
    for (const { id } of (await read(`conversations?${ALL}`)).items)
      await read(`conversations/${id}`);
    for (const path of ['preferences', 'mcp-connections', `approvals/inbox?${ALL}`])
      await read(path);
    await read('approvals/inbox?status=execution-unknown');
  }

  for (const thread of await rows(
    "SELECT * FROM nhai.conversations WHERE kind = 'thread' ORDER BY created_at",
  )) {
    const read = readerFor('bob', thread.tenant_id || undefined);
    await read(`conversations/${thread.id}`);
    for (const part of ['runs', 'proposals', 'consultations'])
      await read(`threads/${thread.id}/${part}?${ALL}`);
    await read(`threads/${thread.id}/memory`);
    await read(`subjects/${thread.subject_type}/${thread.subject_id}/work`);
  }

  const read = (path) => readerFor('root')(`admin/${path}`);
  for (const path of ['context', 'context/versions', 'usage']) await read(path);
  for (const { id } of await read('agents')) {
    for (const part of ['versions', 'state', 'configuration', 'feedback'])
      await read(`agents/${id}/${part}`);
    await read(`agents/${id}/feedback/summary?to=${until}`);
    for (const replay of await read(`agents/${id}/replays`))
      await read(`agents/${id}/replays/${replay.id}`);
  }
  for (const { id } of await read('mcp-servers')) await read(`mcp-servers/${id}/tools`);
  for (const { type } of await rows('SELECT DISTINCT type FROM nhai.audit_events ORDER BY 1'))
    await read(`audit?type=${type}&to=${until}&itemsPerPage=2`);
  return answers;
}

test('records this release', async () => {
  const { version } = JSON.parse(
    readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
  );
  const application = await makeEveryRecord({ startsAt: STARTS_AT });
  try {
    expect(emptyTables(await rowsByTable(application.database))).toEqual([]);
    const recordedAt = application.clock.now().toISOString();
    const database = dump(application.database);
    const answers = await readEverything(application, recordedAt);

    writeFileSync(fileOf(version, 'sql'), database);
    const head = JSON.stringify({ recordedAt, migrations: migrationHashes() }, null, 2).slice(
      0,
      -2,
    );
    const lines = answers.map((answer) => `    ${JSON.stringify(answer)}`).join(',\n');
    writeFileSync(fileOf(version, 'json'), `${head},\n  "answers": [\n${lines}\n  ]\n}\n`);
  } finally {
    await application.closeAll();
  }
}, 300_000);
