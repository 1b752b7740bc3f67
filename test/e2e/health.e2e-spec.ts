import { Controller, Get, Inject } from '@nestjs/common';
import { HealthCheckService, TerminusModule } from '@nestjs/terminus';
import { QueueHealthIndicator, StorageHealthIndicator } from 'nest-assistant';
import { startHost } from '../support/host.js';
import { createHostDatabase } from '../support/postgres.js';
import { startRedis } from '../support/redis.js';
import { startTelemetry } from '../support/telemetry.js';
import { eventually } from '../support/wait.js';
import { startDatabaseProxy } from './fixtures/chat-database-proxy.js';
import { clerk } from './fixtures/office.js';
import { invoicing } from './fixtures/office-invoices.js';

const UP = { status: 'up' };
const AWAY = { status: 'down', message: 'It is out of reach.' };
const SILENT = { status: 'down', message: 'No answer in 200 ms.' };

@Controller('health')
class HealthController {
  @Inject(HealthCheckService) health;
  @Inject(StorageHealthIndicator) storage;
  @Inject(QueueHealthIndicator) queue;

  @Get() check() {
    return this.health.check([
      () => this.storage.isHealthy('storage', { timeoutMs: 200 }),
      () => this.queue.isHealthy('queue', { timeoutMs: 200 }),
    ]);
  }
}

const monitored = {
  imports: [TerminusModule.forRoot({ logger: false })],
  controllers: [HealthController],
};

const healthBecomes = (host, status, details) =>
  eventually(async () => {
    const response = await fetch(`${host.origin}/health`);
    expect([response.status, (await response.json()).details]).toEqual([status, details]);
  });

describe.each(['PostgreSQL', 'Redis'])('with the queue on %s', (backend) => {
  const books = invoicing();
  let host, database, proxy, redis, telemetry;

  beforeAll(async () => {
    telemetry = startTelemetry();
    database = await createHostDatabase();
    proxy = await startDatabaseProxy(database.url);
    if (backend === 'Redis') redis = await startRedis();
    host = await startHost({
      ...monitored,
      database: { ...database, url: proxy.url },
      providers: books.providers,
      options: {
        redis: redis?.url,
        workers: false,
        agents: [clerk('clerk')],
        policies: { finance: () => false },
      },
    });
  });
  afterAll(async () => {
    await host.close();
    await Promise.all([telemetry.stop(), proxy.close(), redis?.close()]);
    await database.drop();
  });

  async function depths() {
    const { points } = await telemetry.take();
    return Object.fromEntries(
      points
        .filter(({ name }) => name === 'nest_assistant.queue.depth')
        .map(({ attributes, value }) => [Object.values(attributes).join(' '), value]),
    );
  }

  it('the gauge shows the jobs that wait for a worker', async () => {
    const person = host.person();
    books.people.set(person.id, { id: person.id, permissions: ['assistant'] });
    for (const id of ['a', 'b']) {
      books.invoices.set(id, { id, displayName: id, roles: { [person.id]: 'participant' } });
      const thread = { agentId: 'clerk', subjectType: 'invoice', subjectId: id };
      await person.client.threads.start({ ...thread, message: 'Look at it.' });
    }
    await eventually(async () => {
      // A node that starts adds one, to look for whatever is due.
      const jobs = { 'runs waiting': 3, 'runs active': 0, 'executions delayed': 0 };
      expect(await depths()).toMatchObject(jobs);
    });
  });

  it('health and the gauge answer while it hangs or is away, and recover', async () => {
    await healthBecomes(host, 200, { storage: UP, queue: UP });

    if (redis) await redis.call('CLIENT', 'PAUSE', '60000');
    else proxy.hang();
    await healthBecomes(host, 503, { storage: redis ? UP : SILENT, queue: SILENT });

    await (redis ?? proxy).goAway();
    await healthBecomes(host, 503, { storage: redis ? UP : AWAY, queue: AWAY });
    expect(await depths()).toEqual({});

    await (redis ?? proxy).comeBack();
    await healthBecomes(host, 200, { storage: UP, queue: UP });
    await eventually(async () => expect(await depths()).toHaveProperty(['runs waiting']));
  });
});

it('an assistant that is turned off is healthy', async () => {
  const host = await startHost({
    ...monitored,
    database: { url: 'unused' },
    options: { enabled: false },
  });
  await healthBecomes(host, 200, { storage: UP, queue: UP }).finally(() => host.close());
});
