import { randomUUID } from 'node:crypto';
import { onEvent, onWebhook } from 'nest-assistant';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { signed } from '../support/webhook.js';
import { invoiceEvent } from './fixtures/office-invoices.js';
import { BACKENDS, clerk, decide, refusal, useOffice } from './fixtures/office.js';

const SECRETS = ['the-new-secret-0123456789abcdef0', 'the-old-secret-0123456789abcdef0'];
const [arrived, shared, unheard] = ['arrived', 'shared', 'unheard'].map(invoiceEvent) as any[];

const agents = [
  clerk('clerk', {
    approvalPolicy: { id: 'four-eyes', fourEyes: true },
    triggers: [
      onEvent(arrived, { id: 'arrived', message: ({ note }: any) => note }),
      onEvent(shared, { id: 'shared', message: 'For the clerk.' }),
      onWebhook({
        id: 'edi',
        secret: SECRETS,
        body: z.object({
          invoiceId: z.string(),
          note: z.string().default(''),
          type: z.string().default('invoice'),
        }),
        subject: ({ type, invoiceId }) => ({ type, id: invoiceId }),
        message: ({ note }) => note,
      }),
    ],
  }),
  clerk('second', { triggers: [onEvent(shared, { id: 'also', message: 'For the second.' })] }),
];

describe.each(BACKENDS)('with queues on %s', (backend) => {
  let dataSource: DataSource, invoice;
  const office = useOffice(backend, { options: { agents } });

  beforeAll(async () => {
    dataSource = await new DataSource({
      type: 'postgres',
      driver: pg,
      url: office.host.database.url,
    }).initialize();
  });
  beforeEach(() => {
    invoice = office.invoice();
  });

  const expectNoThread = async () => {
    await office.host.drain();
    expect((await invoice.lead.client.threads.find(invoice.key('clerk'))).thread).toBeNull();
  };
  const publishIn = (work, options?) =>
    dataSource.transaction(async (tx) =>
      work(await office.publish(arrived({ invoiceId: invoice.id }, options), { tx })),
    );

  describe('an event', () => {
    afterAll(() => dataSource.destroy());

    it('gives a receipt for each trigger that listens', async () => {
      await office.admin().setState('second', 'off');
      expect(await office.publish(shared({ invoiceId: invoice.id }))).toMatchObject([
        { triggerId: 'shared', outcome: 'started' },
        { triggerId: 'also', outcome: 'rejected', reasonCode: 'assistant-agent-disabled' },
      ]);
      expect(await office.publish(unheard({ invoiceId: invoice.id }))).toEqual([]);
    });

    it('is refused for a wrong payload, by field', async () => {
      await expect(office.publish(arrived({ invoiceId: 7 }))).rejects.toThrow(/invoiceId/);
    });

    it('starts one run for copies that come at once', async () => {
      const event = arrived({ invoiceId: invoice.id }, { idempotencyKey: randomUUID() });
      const receipts = await Promise.all(Array.from({ length: 8 }, () => office.publish(event)));
      expect(
        receipts
          .flat()
          .map(({ outcome }) => outcome)
          .sort(),
      ).toEqual([...Array(7).fill('deduplicated'), 'started']);
      await office.host.drain();
      await invoice.runsAre(['completed']);
    });

    it('starts nothing when its transaction rolls back', async () => {
      await expect(publishIn(() => Promise.reject(new Error('Undone.')))).rejects.toThrow(
        'Undone.',
      );
      await expectNoThread();
    });

    it('finds its subject after the commit, and names its initiator', async () => {
      office.invoices.delete(invoice.id);
      invoice.script(invoice.call('credit'));
      await publishIn(
        async (receipts) => {
          expect(receipts).toMatchObject([{ outcome: 'queued' }]);
          await office.host.drain();
          office.invoices.set(invoice.id, invoice);
        },
        { initiatorId: invoice.lead.id },
      );
      await invoice.runsAre(['completed']);
      expect(await decide(invoice.lead, (await invoice.proposals())[0])).toMatchObject(
        refusal(403, 'assistant-four-eyes-required'),
      );
    });

    it('waits for a resolver that is away', async () => {
      invoice.fault = 'throws';
      expect(await office.publish(arrived({ invoiceId: invoice.id }))).toMatchObject([
        { outcome: 'queued' },
      ]);
      invoice.fault = undefined;
      await office.host.clock.advance(10_000);
      await invoice.runsAre(['completed']);
    });

    it('leaves the reason in the audit when its subject is gone after the commit', async () => {
      await publishIn(() => office.invoices.delete(invoice.id));
      await office.host.drain();
      const { items } = await office.admin().read('audit?agentId=clerk&type=TriggerReceived');
      expect(
        JSON.stringify(items.find((item) => JSON.stringify(item).includes(invoice.id))),
      ).toContain('assistant-subject-not-found');
    });
  });

  describe('a webhook', () => {
    function deliver(
      body,
      { secret = SECRETS[0], age = 0, id = randomUUID() as string, sent = body, headers = {} } = {},
    ) {
      const at = office.host.clock.now().getTime() - age * 1000;
      return office.host.person(null).post('triggers/edi', sent, {
        ...signed(body, secret, { id, at }),
        ...headers,
      });
    }
    const bodyOf = (note = 'Één 🚀') => `{ "invoiceId" : "${invoice.id}",\r\n "note": "${note}" }`;

    it.each(['application/json', 'text/plain', 'application/x-www-form-urlencoded'])(
      'is checked over its raw bytes, sent as %s',
      async (type) => {
        expect(await deliver(bodyOf(), { headers: { 'content-type': type } })).toMatchObject({
          status: 202,
          body: { outcome: 'started' },
        });
        await invoice.runsAre(['completed']);
        expect(invoice.requests[0].messages[0].text).toContain('Één 🚀');
      },
    );

    it('may be signed with any of its secrets, and counts once', async () => {
      const id = randomUUID();
      expect((await deliver(bodyOf(), { id, secret: SECRETS[1] })).body.outcome).toBe('started');
      expect((await deliver(bodyOf(), { id })).body.outcome).toBe('deduplicated');
    });

    it('is refused for a type that the agent does not work on', async () => {
      expect(await deliver('{ "type": "nh-system", "invoiceId": "global" }')).toMatchObject(
        refusal(409, 'assistant-agent-does-not-work-on'),
      );
    });

    it('leaves no text in the audit in the place of an id', async () => {
      const { body } = await deliver(JSON.stringify({ invoiceId: 'Private words. '.repeat(100) }));
      expect(body.reasonCode).toBe('assistant-subject-not-found');
      const [event] = (await office.admin().read('audit?type=TriggerReceived')).items;
      expect(event.code).toBe(body.reasonCode);
      expect(JSON.stringify(event)).not.toContain('Private');
    });

    it('is signed by the client', async () => {
      const body = { invoiceId: invoice.id };
      expect(
        await office.host
          .person(null)
          .client.triggers.deliver('edi', { secret: SECRETS[0]!, body }),
      ).toMatchObject({ outcome: 'started' });
    });

    it('starts nothing when it is wrong, stale, too large or about nothing', async () => {
      const forged = [
        { secret: 'another' },
        { age: 310 },
        { age: -310 },
        { sent: bodyOf('Changed') },
        { sent: '{' },
        { headers: { 'x-nh-signature': 'sha256=zz' } },
      ];
      for (const how of forged)
        expect(await deliver(bodyOf(), how)).toMatchObject(
          refusal(401, 'assistant-webhook-signature-invalid'),
        );
      for (const body of ['{', '{}', '[]'])
        expect(await deliver(body)).toMatchObject(
          refusal(400, 'assistant-webhook-payload-invalid'),
        );
      for (const size of [66_000, 2_000_000])
        expect((await deliver(bodyOf('x'.repeat(size)))).status).toBe(413);
      await expectNoThread();
    });
  });
});
