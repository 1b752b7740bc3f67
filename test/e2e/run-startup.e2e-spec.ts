import { BullModule, getQueueToken, Processor, WorkerHost } from '@nestjs/bullmq';
import { onEvent, onSchedule, onWebhook } from 'nest-assistant';
import { z } from 'zod';
import { startHost } from '../support/host.js';
import { startRedis } from '../support/redis.js';
import { eventually } from '../support/wait.js';
import { invoiceEvent, invoiceOf, invoicing, tools } from './fixtures/office-invoices.js';
import { clerk } from './fixtures/office.js';

const policies = { finance: () => true };
const system = { worksOn: ['nh-system'] };

it('start-up names every mistake in run settings at once', async () => {
  const hook = {
    id: 'hook',
    secret: undefined,
    body: z.object({ invoiceId: z.string() }),
    subject: invoiceOf,
    message: 'Go.',
  };
  const mistakes: any = {
    'bad-cron': [
      { ...system, triggers: [onSchedule({ id: 'daily', cron: '0 25 * * *', message: 'Go.' })] },
      '0 25 * * *',
    ],
    'bad-zone': [
      {
        ...system,
        triggers: [
          onSchedule({ id: 'daily', cron: '0 7 * * *', timeZone: 'Mars/Olympus', message: 'Go.' }),
        ],
      },
      'Mars/Olympus',
    ],
    'wrong-type': [
      {
        ...system,
        triggers: [onEvent(invoiceEvent('arrived'), { id: 'arrived', message: 'Go.' })],
      },
      'invoice',
    ],
    'no-secret': [{ triggers: [onWebhook(hook)] }, 'secret'],
    'no-resolver': [{ worksOn: ['planet'] }, 'planet'],
    'one-key': [{ grants: [{ tool: tools.history }] }, 'allowAgentGrant'],
    'no-colleague': [{ handOffTo: ['nobody'] }, 'nobody'],
    'too-long': [{ approvalPolicy: { id: 'slow', lifetimeMs: 31 * 86_400_000 } }, 'lifetimeMs'],
  };
  const agents = Object.entries<any>(mistakes).map(([id, [run]]) => clerk(id, run));
  const { message } = await startHost({
    providers: invoicing().providers,
    options: { agents, policies },
  }).catch((error) => error);

  for (const [id, [, cause]] of Object.entries<any>(mistakes)) {
    expect(message.split('\n').filter((line) => line.includes(id))).toContainEqual(
      expect.stringContaining(cause),
    );
  }
});

it.each(['PostgreSQL', 'Redis'])(
  "a host's own BullMQ queue stays on its Redis, with ours on %s",
  async (backend) => {
    const redis = await startRedis();
    const handled: unknown[] = [];

    @Processor('runs')
    class Mailer extends WorkerHost {
      async process({ data }) {
        handled.push(data);
      }
    }

    const books = invoicing();
    const host = await startHost({
      imports: [
        BullModule.forRoot({ connection: { url: redis.url } }),
        BullModule.registerQueue({ name: 'runs' }),
      ],
      providers: [...books.providers, Mailer],
      options: {
        agents: [clerk('clerk')],
        policies,
        redis: backend === 'Redis' ? redis.url : undefined,
      },
    });
    try {
      const person = host.person();
      books.invoices.set('one', {
        id: 'one',
        displayName: 'One',
        roles: { [person.id]: 'approver' },
      });
      host.model.script('Done.');
      await person.client.threads.start({
        agentId: 'clerk',
        subjectType: 'invoice',
        subjectId: 'one',
      });
      await host.app.get(getQueueToken('runs')).add('mail', { to: 'accounts' });
      await host.drain();

      await eventually(() => expect(handled).toEqual([{ to: 'accounts' }]));
      host.model.verify();
      expect(await redis.call('EXISTS', 'bull:runs:1')).toBe(1);
      expect((await redis.call('KEYS', '*nest-assistant*')).length > 0).toBe(backend === 'Redis');
    } finally {
      await host.close();
      await redis.close();
    }
  },
);
