import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createPostgresBackend, Queue, Worker } from 'bullmq';
import { embeddedStorage, type EmbeddedStorage } from 'nest-assistant/embedded';
import pg from 'pg';
import { DataSource } from 'typeorm';

const clients: pg.Client[] = [];

async function connect({ url, stream }: EmbeddedStorage, config: pg.ClientConfig = {}) {
  const client = new pg.Client({ connectionString: url, stream, ...config });
  await client.connect();
  clients.push(client);
  return client;
}

async function valueOf(client: pg.Client, sql: string, values?: unknown[]) {
  return (await client.query({ text: sql, values, rowMode: 'array' })).rows[0]?.[0];
}

const endClients = () => Promise.all(clients.splice(0).map((client) => client.end()));

describe('embedded storage in memory', () => {
  const storage = embeddedStorage();
  const two = () => Promise.all([connect(storage), connect(storage)]);

  beforeAll(() => storage.open());
  afterEach(endClients);
  afterAll(() => storage.close());

  describe('with pg', () => {
    it('carries parameters and results of several megabytes', async () => {
      const text = 'één 🚀'.repeat(400_000);
      const echoed = await valueOf(await connect(storage), 'SELECT $1::text', [text]);
      expect(echoed === text).toBe(true);
    });

    it.each([
      ['a simple query', 'SELECT 1/0', undefined, '22012'],
      ['parsing', 'SELEKT $1', [1], '42601'],
      ['binding', 'SELECT $1::int', ['one'], '22P02'],
      ['executing', 'SELECT $1::int / (n - 2) FROM generate_series(1, 3) n', [1], '22012'],
      ['COPY from the client', 'CREATE TEMP TABLE t (n int); COPY t FROM STDIN', [], '0A000'],
    ])('reports an error in %s to its sender alone', async (_, sql, values, code) => {
      const [a, b] = await two();
      const outcomes = await Promise.allSettled([a.query(sql, values), valueOf(b, 'SELECT 1')]);
      expect(outcomes).toMatchObject([{ reason: { code } }, { value: 1 }]);
      expect(await valueOf(a, 'SELECT $1::int', [2])).toBe(2);
    });

    it('keeps others out of a transaction, also after it has failed', async () => {
      const [a, b] = await two();
      await a.query('CREATE TABLE drafts (n int)');
      await a.query('BEGIN; INSERT INTO drafts VALUES (1)');
      const seen = valueOf(b, 'SELECT count(*)::int FROM drafts');
      await expect(a.query('SELECT 1/0')).rejects.toThrow('division by zero');
      await a.query('ROLLBACK');
      expect(await seen).toBe(0);
    });

    it('keeps others out of a result that is fetched in parts', async () => {
      const [a, b] = await two();
      const inParts = { text: 'SELECT generate_series(1, $1::int)', values: [10], rows: 3 };
      const [series, other] = await Promise.all([
        a.query(inParts),
        valueOf(b, 'SELECT $1::text', ['other']),
      ]);
      expect([series.rows.length, other]).toEqual([10, 'other']);
    });

    it('rolls back when a connection dies in a transaction', async () => {
      const [a, b] = await two();
      await a.query('CREATE TABLE abandoned (n int)');
      await a.query('BEGIN; INSERT INTO abandoned VALUES (1)');
      const seen = valueOf(b, 'SELECT count(*)::int FROM abandoned');
      const failed = once(a, 'error');
      a.connection.stream.destroy();
      await failed;
      expect(await seen).toBe(0);
    });

    it('rolls back when a connection dies halfway through a batch', async () => {
      const [a, b] = await two();
      await a.query('CREATE TABLE unfinished (n int)');
      const text = 'INSERT INTO unfinished SELECT generate_series(1, 9) RETURNING n';
      const inParts = new pg.Query({ text, rows: 3 } as pg.QueryConfig);
      const failed = Promise.all([once(a, 'error'), once(inParts, 'error')]);
      a.query(inParts).once('row', () => a.connection.stream.destroy());
      await failed;
      expect(await valueOf(b, 'SELECT count(*)::int FROM unfinished')).toBe(0);
    });

    it('ends the connection whose query overflows the stack, and serves the others', async () => {
      const [a, b] = await two();
      const ended = new Promise((resolve) => a.on('error', () => undefined).on('end', resolve));
      await expect(a.query("SELECT repeat('[', 1000000)::jsonb")).rejects.toThrow('too deep');
      await ended;
      expect(await valueOf(b, 'SELECT 1')).toBe(1);
    });

    it('gives each connection its own search_path', async () => {
      const fromStartup = await connect(storage, { options: '-c search_path="Jobs",\\ public' });
      const [changed, untouched] = await two();
      await changed.query("SELECT set_config('search_path', 'elsewhere', false)");
      const paths = [untouched, fromStartup, changed].map((c) => valueOf(c, 'SHOW search_path'));
      expect(await Promise.all(paths)).toEqual(['public', '"Jobs", public', 'elsewhere']);
    });

    it('gives each connection its own prepared statements, and frees them with it', async () => {
      const [a, b] = await two();
      for (let round = 0; round < 2; round++) {
        expect((await a.query({ name: 'same', text: 'SELECT 1 AS n' })).rows).toEqual([{ n: 1 }]);
        expect((await b.query({ name: 'same', text: 'SELECT 2 AS n' })).rows).toEqual([{ n: 2 }]);
      }
      await a.end();
      expect(await valueOf(b, 'SELECT count(*)::int FROM pg_prepared_statements')).toBe(1);
    });

    it('hands committed notifications to those who listen, and to nobody else', async () => {
      const [stays, leaves] = await two();
      const sender = await connect(storage);
      const heard = [stays, leaves, sender].map((client) => {
        const payloads: unknown[] = [];
        client.on('notification', ({ payload }) => payloads.push(payload));
        return payloads;
      });
      await stays.query('-- a comment; UNLISTEN *\nLISTEN News; LISTEN "Odd;""name"');
      await leaves.query("SELECT '; LISTEN other'; LISTEN news");

      await sender.query("BEGIN; NOTIFY news, 'rolled back'; ROLLBACK");
      await sender.query("NOTIFY news, 'first'");
      await leaves.query('UNLISTEN *');
      await sender.query("NOTIFY news, 'second'; NOTIFY other, 'unheard'");
      await sender.query('SELECT pg_notify($1, $2)', ['Odd;"name', 'third']);

      expect(heard).toEqual([['first', 'second', 'third'], ['first'], []]);
    });

    it('tells a client that asks for TLS that there is none', async () => {
      await expect(connect(storage, { ssl: true })).rejects.toThrow('does not support SSL');
    });
  });

  it('keeps concurrent TypeORM transactions on a pool apart', async () => {
    const { url, stream } = storage;
    const source = await new DataSource({ type: 'postgres', url, extra: { stream } }).initialize();
    await source.query('CREATE TABLE counter AS SELECT 0 AS n');

    const outcomes = await Promise.allSettled(
      Array.from({ length: 40 }, (_, index) =>
        source.transaction(async (tx) => {
          const [{ n }] = await tx.query('SELECT n FROM counter');
          await tx.query('UPDATE counter SET n = $1', [n + 1]);
          if (index % 4 === 0) throw new Error('changed its mind');
        }),
      ),
    );

    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(30);
    expect(await source.query('SELECT n FROM counter')).toEqual([{ n: 30 }]);
    await source.destroy();
  });

  it('runs BullMQ jobs: plain, delayed and scheduled', async () => {
    const { url: connectionString, stream } = storage;
    const connection = { connectionString, stream, schema: 'jobs', migrate: true };
    const queue = new Queue('work', { connection }, createPostgresBackend);
    // Polling less often than the test may take, so only a notification can wake the worker.
    const options = { connection, drainDelay: 600 };
    const worker = new Worker('work', async (job) => job.name, options, createPostgresBackend);
    const nextResult = async () => (await once(worker, 'completed'))[1];

    try {
      await once(worker, 'drained');
      const added = [
        () => queue.add('plain', {}),
        () => queue.add('delayed', {}, { delay: 50 }),
        () => queue.upsertJobScheduler('scheduled', { every: 100 }),
        () => Promise.resolve(),
      ];
      const results = [];
      for (const add of added) results.push((await Promise.all([nextResult(), add()]))[0]);
      expect(results).toEqual(['plain', 'delayed', 'scheduled', 'scheduled']);
    } finally {
      await worker.close();
      await queue.close();
    }
  });
});

describe('embedded storage in a directory', () => {
  const WRITER = `
    import { embeddedStorage } from 'nest-assistant/embedded';
    import pg from 'pg';
    const { url, stream } = embeddedStorage(process.argv[1]);
    const client = new pg.Client({ connectionString: url, stream });
    await client.connect();
    await client.query('CREATE TABLE written (n int)');
    for (let n = 1; ; n++) {
      await client.query('INSERT INTO written VALUES ($1)', [n]);
      console.log(n);
    }`;
  let directory: string;

  beforeAll(async () => {
    directory = await mkdtemp(join(tmpdir(), 'embedded-'));
  });
  afterEach(endClients);
  afterAll(() => rm(directory, { recursive: true }));

  it('starts afresh after a first start that was interrupted', async () => {
    await mkdir(join(directory, 'postgres'), { recursive: true });
    await writeFile(join(directory, 'postgres', 'PG_VERSION'), '');
    await writeFile(join(directory, 'postgres.incomplete'), '');

    const storage = embeddedStorage(directory);
    expect(await valueOf(await connect(storage), 'SELECT 1')).toBe(1);
    await storage.close();
  });

  it('serves a connection from before open() until after close(), then lets go', async () => {
    const [first, second] = [embeddedStorage(directory), embeddedStorage(directory)];
    const host = await connect(first);
    await first.open();
    await first.close();
    await host.query("CREATE TABLE kept AS SELECT 'after close' AS text");
    await expect(second.open()).rejects.toThrow(`${directory} is in use`);
    await expect(connect(second)).rejects.toThrow(`${directory} is in use`);

    await host.end();
    await second.open();
    expect(await valueOf(await connect(second), 'SELECT text FROM kept')).toBe('after close');
    await second.close();
  });

  it('refuses a second process, and keeps every commit of one that is killed', async () => {
    const writer = spawn(process.execPath, ['--input-type=module', '-e', WRITER, directory], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const closed = once(writer, 'close');
    let acknowledged = 0;
    const lines = createInterface(writer.stdout).on('line', (n) => (acknowledged = Number(n)));
    const storage = embeddedStorage(directory);

    try {
      await Promise.race([once(lines, 'line'), closed]);
      await expect(storage.open()).rejects.toThrow('is in use, by another process');
    } finally {
      writer.kill('SIGKILL');
      await closed;
    }

    const sql = 'SELECT count(*)::int FROM written WHERE n <= $1';
    expect(acknowledged).toBeGreaterThan(0);
    expect(await valueOf(await connect(storage), sql, [acknowledged])).toBe(acknowledged);
    await storage.close();
  });

  it('refuses an empty path, which is usually an unset variable', () => {
    expect(() => embeddedStorage('')).toThrow('needs a directory');
  });
});
