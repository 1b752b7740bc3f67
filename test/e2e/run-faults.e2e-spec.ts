import { fileURLToPath } from 'node:url';
import { JWT_SECRET, Person } from '../support/person.js';
import { createHostDatabase } from '../support/postgres.js';
import { startRedis } from '../support/redis.js';
import { startServerProcess } from '../support/server-process.js';
import { eventually } from '../support/wait.js';
import { BACKENDS, decide } from './fixtures/office.js';

const NODE = fileURLToPath(new URL('./fixtures/run-node.js', import.meta.url));
const PROMISES = ['transactional', 'idempotent', 'at-most-once'];

describe.each(BACKENDS)('with queues on %s', (backend) => {
  let database, redis, lead, front;
  const workers: any[] = [];

  const startNode = (env = {}) =>
    startServerProcess([NODE], {
      DATABASE_URL: database.url,
      REDIS_URL: redis?.url,
      JWT_SECRET,
      ...env,
    });
  async function startWorker(env = {}) {
    workers.push(await startNode(env));
    return workers.at(-1);
  }

  beforeAll(async () => {
    database = await createHostDatabase();
    await database.query('CREATE TABLE notes (id text)');
    if (backend === 'Redis') redis = await startRedis();
    front = await startNode({ NO_WORKERS: '1' });
    lead = new Person(front.baseUrl, {});
  });
  afterEach(() => Promise.all(workers.splice(0).map((worker) => worker.kill())));
  afterAll(async () => {
    await front.kill();
    await redis?.close();
    await database.drop();
  });

  const key = (subjectId) => ({ agentId: 'worker', subjectType: 'job', subjectId });
  const threadOf = async (id) => (await lead.client.threads.find(key(id))).thread.id;
  const proposalsOn = async (id) => (await lead.client.threads.proposals(await threadOf(id))).items;
  const printed = (worker, line) => eventually(() => expect(worker.output()).toContain(line));
  const callsOn = (id) =>
    workers
      .flatMap((worker) => worker.output().split('\n'))
      .filter((line) => line.includes(` on ${id} `));
  const statusBecomes = (id, status) =>
    eventually(async () => expect(await proposalsOn(id)).toMatchObject([{ status }]));
  const completed = (id) =>
    eventually(async () => {
      const { items } = await lead.client.threads.runs(await threadOf(id));
      expect(items).toMatchObject([{ status: 'completed' }]);
      return items[0];
    });

  async function approved(id) {
    await lead.client.threads.start(key(id));
    await completed(id);
    await decide(lead, (await proposalsOn(id))[0]);
  }

  async function interruptedBy(signal, tag) {
    const first = await startWorker({ HOLD: '1' });
    await lead.client.threads.start(key(`read.${tag}`));
    await printed(first, `holds read.${tag}`);
    for (const name of PROMISES) await approved(`${name}.${tag}`);
    for (const name of PROMISES) await printed(first, `ran ${name}`);
    first.signal(signal);
    return first;
  }

  // Kills and freezes with Redis are in the round of faults.
  if (backend === 'Redis') {
    it('open work gets done after Redis has lost everything', async () => {
      const worker = await startWorker();
      await lead.client.threads.start(key('transactional.flushed'));
      await completed('transactional.flushed');
      worker.signal('SIGSTOP');
      await decide(lead, (await proposalsOn('transactional.flushed'))[0]);
      await lead.client.threads.start(key('read.flushed'));
      await redis.call('FLUSHALL');
      worker.signal('SIGCONT');

      await completed('read.flushed');
      await statusBecomes('transactional.flushed', 'executed');

      await redis.goAway();
      await lead.client.threads.start(key('read.meanwhile'));
      await redis.comeBack();
      expect(await completed('read.meanwhile')).toMatchObject({ failureClass: null });
    });
    return;
  }

  it('after SIGKILL a run goes on, each execution keeps its promise, and a last commit starts its run', async () => {
    await interruptedBy('SIGHUP', 'killed');
    await startWorker();

    expect(await completed('read.orphan')).toMatchObject({ triggerId: 'happened' });

    await completed('read.killed');
    expect(callsOn('read.killed')).toHaveLength(1);
    await statusBecomes('transactional.killed', 'executed');
    expect(
      await database.query("SELECT FROM notes WHERE id = 'transactional.killed'"),
    ).toHaveLength(1);
    await statusBecomes('idempotent.killed', 'executed');
    const [firstAttempt, ...later] = callsOn('idempotent.killed');
    expect(later).toEqual([firstAttempt]);
    await statusBecomes('at-most-once.killed', 'execution-unknown');
    expect(callsOn('at-most-once.killed')).toHaveLength(1);
  });

  it('a worker that wakes after its lease has passed on changes nothing', async () => {
    const frozen = await interruptedBy('SIGSTOP', 'frozen');
    await startWorker();
    const run = await completed('read.frozen');
    await statusBecomes('idempotent.frozen', 'executed');
    await statusBecomes('at-most-once.frozen', 'execution-unknown');
    const conversation = await lead.conversation(await threadOf('read.frozen'));

    frozen.signal('SIGUSR2');
    frozen.signal('SIGCONT');
    await printed(frozen, 'woke read.frozen');
    await statusBecomes('transactional.frozen', 'executed');
    await frozen.terminate();

    expect(await completed('read.frozen')).toEqual(run);
    expect(await lead.conversation(conversation.id)).toEqual(conversation);
    expect(await proposalsOn('read.frozen')).toEqual([]);
    expect(
      await database.query("SELECT FROM notes WHERE id = 'transactional.frozen'"),
    ).toHaveLength(1);
    expect(callsOn('at-most-once.frozen')).toHaveLength(1);
  });

  it('a replay goes on after SIGKILL', async () => {
    const first = await startWorker({ HOLD_REPLAY: '1' });
    const from = new Date().toISOString();
    await approved('idempotent.replayed');
    await statusBecomes('idempotent.replayed', 'executed');
    const { feedback } = new Person(front.baseUrl, { permissions: ['assistant', 'admin'] }).client
      .admin;
    const { id } = await feedback.startReplay('worker', { instructions: 'A draft.', from });
    await printed(first, 'holds the draft');
    await first.kill();
    await startWorker();
    await eventually(async () =>
      expect(await feedback.getReplay('worker', id)).toMatchObject({
        status: 'completed',
        counts: { kept: 1 },
      }),
    );
    expect(callsOn('idempotent.replayed')).toHaveLength(1);
  });
});
