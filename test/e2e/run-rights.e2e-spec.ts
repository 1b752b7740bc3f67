import { onEvent } from 'nest-assistant';
import { invoiceEvent, tools } from './fixtures/office-invoices.js';
import { BACKENDS, clerk, decide, held, refusal, useOffice } from './fixtures/office.js';

const nightly = invoiceEvent('nightly');
const DENIED = 'ai-tool-not-authorized';

const agents = [
  clerk('clerk'),
  clerk('night-shift', {
    grants: [{ tool: tools.get, triggerOnly: true }],
    triggers: [onEvent(nightly, { id: 'nightly', message: 'Check.' })],
  }),
  clerk('delegate', { delegateFromInitiator: true, grants: [] }),
  clerk('stand-in', { accountability: { kind: 'responsible-person' }, grants: [] }),
  clerk('robot', {
    accountability: { kind: 'service-account', actorId: 'robot-account' },
    grants: [{ tool: tools.margin }],
  }),
  clerk('auditor', { viewPolicy: 'finance' }),
  clerk('treasurer', { runPolicy: 'finance' }),
  clerk('first', { handOffTo: ['second'], grants: [] }),
  clerk('second', { handOffTo: ['third'] }),
  clerk('third', { handOffTo: ['first'] }),
  clerk('watcher', { handOffTo: ['first'], grants: [] }, { autonomy: 'observe' }),
];

const handOff = (agentId) => ({
  calls: [{ tool: `assistant.handoff.${agentId}`, input: { message: `Over to ${agentId}.` } }],
});

describe.each(BACKENDS)('with queues on %s', (backend) => {
  const approvalPolicies = [{ id: 'four-eyes', fourEyes: true }];
  const agentPolicies = [{ name: 'finance', description: 'Finance' }];
  const office = useOffice(backend, { options: { agents, approvalPolicies, agentPolicies } });
  let invoice;

  beforeEach(() => {
    invoice = office.invoice();
  });

  const callsIn = async (agentId, viewer = invoice.lead) =>
    (await viewer.conversation(await invoice.threadOf(agentId))).messages
      .flatMap(({ parts }) => parts)
      .filter(({ type }) => type === 'tool-call');

  describe('a call', () => {
    it('needs a grant, however much the initiator may do', async () => {
      invoice.script(invoice.call('history'));
      await invoice.run('clerk', invoice.lead);
      expect(invoice.codes()).toEqual([DENIED]);
      expect(invoice.requests[0].offers(tools.history)).toBe(false);
    });

    it('has a trigger-only grant only in a run that no person touched', async () => {
      const first = held(invoice.call('get'));
      invoice.script(first.reply, 'Done.', invoice.call('get'));
      await office.publish(nightly({ invoiceId: invoice.id }));
      await first.asked;
      await office.publish(nightly({ invoiceId: invoice.id }));
      await invoice.start('night-shift');
      first.release();

      await invoice.runsAre(['completed', 'completed'], 'night-shift');
      expect(invoice.called()).toEqual(['get']);
      expect(invoice.codes()).toEqual([DENIED]);
    });

    it('borrows the rights of an initiator only if there is exactly one', async () => {
      const first = held(invoice.call('history'));
      invoice.script(first.reply, 'Done.', invoice.call('history'));
      await invoice.start('delegate');
      await first.asked;
      await invoice.start('delegate', invoice.lead);
      await invoice.start('delegate', invoice.deputy);
      first.release();

      await invoice.runsAre(['completed', 'completed'], 'delegate');
      expect(invoice.calls.map(({ context }) => context.actor.id)).toEqual([invoice.member.id]);
      expect((await callsIn('delegate'))[0].grantSource).toBe('initiator');
      expect(invoice.codes()).toEqual([DENIED]);
    });

    it('does not run on borrowed rights that are gone by the time of approval', async () => {
      const proposal = await invoice.propose({}, { agentId: 'delegate' });
      invoice.roles[invoice.member.id] = 'reader';
      await decide(invoice.lead, proposal);
      expect(await invoice.becomes(proposal, 'execution-failed')).toMatchObject({
        resultCode: DENIED,
      });
      expect(invoice.calls).toEqual([]);
    });

    it('waits for a directory that is away, without holding up other changes on its subject', async () => {
      const [borrowed, granted] = [
        await invoice.propose({}, { agentId: 'delegate' }),
        await invoice.propose(),
      ];
      office.people.get(invoice.member.id).fault = true;
      await decide(invoice.lead, borrowed);
      await office.host.drain();
      await decide(invoice.lead, granted);
      await invoice.becomes(granted, 'executed');

      office.people.get(invoice.member.id).fault = false;
      await invoice.becomes(borrowed, 'executed');
      expect(invoice.called()).toEqual(['credit', 'credit']);
    });

    it('does not borrow the rights of someone who only retries its run', async () => {
      const first = held();
      invoice.script(first.reply, invoice.call('history'));
      const { runId } = await invoice.start('delegate');
      await first.asked;
      await invoice.lead.client.runs.cancel(runId);
      await invoice.runsAre(['cancelled'], 'delegate');
      await invoice.lead.client.runs.retry(runId, { mode: 'restart' });
      await invoice.runsAre(['cancelled', 'completed'], 'delegate');
      expect(invoice.calls[0].context.actor.id).toBe(invoice.member.id);
    });

    it("uses the responsible person's rights, and the run fails without one", async () => {
      expect(await invoice.run('stand-in')).toMatchObject({
        status: 'failed',
        failureClass: 'policy',
        errorCode: 'assistant-actor-unavailable',
      });

      invoice.responsibleActorId = invoice.reader.id;
      invoice.script(invoice.call('history'), invoice.call('credit'));
      await invoice.run('stand-in');
      expect(invoice.codes()).toEqual(['ok', DENIED]);
      expect(invoice.calls[0].context.actor.id).toBe(invoice.reader.id);
    });

    it("uses a service account's rights before a grant", async () => {
      invoice.join('reader', { sub: 'robot-account' });
      invoice.script(invoice.call('get'), invoice.call('margin'));
      await invoice.run('robot');
      expect((await callsIn('robot')).map(({ grantSource }) => grantSource)).toEqual([
        'accountable',
        'agent',
      ]);
    });

    it("stays on the thread's subject, whoever's rights it has", async () => {
      const other = office.invoice();
      other.roles[invoice.member.id] = 'approver';
      invoice.script(other.call('get'));
      await invoice.run();
      expect(invoice.codes()).toEqual([DENIED]);

      invoice.script(other.call('get'), invoice.call('history'));
      await invoice.member.send(await invoice.threadOf());
      expect(invoice.codes()).toEqual([DENIED, 'ok']);
      expect(other.calls).toEqual([]);
    });

    it("shows no previews to a viewer who fails the tool's policy", async () => {
      invoice.script(invoice.call('margin', { cents: 4711 }));
      await invoice.run();
      const seenBy = async (viewer) => JSON.stringify(await callsIn('clerk', viewer));
      expect(await seenBy(invoice.join('reader', { rights: ['finance'] }))).toMatch(
        /4711.*margin of/,
      );
      expect(await seenBy(invoice.lead)).not.toMatch(/"cents|margin of/);
    });
  });

  describe('an agent', () => {
    it('is started only by those who pass its run policy', async () => {
      expect(await invoice.lead.client.threads.find(invoice.key('treasurer'))).toEqual({
        thread: null,
        role: 'approver',
        canStart: false,
      });
      expect(await invoice.lead.post('threads/start', invoice.key('treasurer'))).toMatchObject(
        refusal(403, 'assistant-agent-forbidden'),
      );
      await invoice.run('treasurer', invoice.join('participant', { rights: ['finance'] }));
      expect((await invoice.lead.send(await invoice.threadOf('treasurer'))).status).toBe(403);
    });

    it('is seen only by those who pass its view policy', async () => {
      const { conversationId } = await invoice.start(
        'auditor',
        invoice.join('participant', { rights: ['finance'] }),
      );
      expect((await invoice.lead.get(`conversations/${conversationId}`)).status).toBe(404);
      expect(await invoice.lead.post('conversations', { agentId: 'auditor' })).toMatchObject(
        refusal(403, 'assistant-agent-forbidden'),
      );
      expect(
        JSON.stringify((await invoice.lead.get(`subjects/invoice/${invoice.id}/work`)).body),
      ).not.toContain('auditor');
    });

    it('leaves its threads readable when it is deleted, to those who could see them', async () => {
      const admin = office.admin();
      const run = { worksOn: ['invoice'], viewPolicy: 'finance' };
      const { id } = await admin.create({ toolSelectors: ['invoices.*'], run });
      const insider = invoice.join('participant', { rights: ['finance'] });
      const thread = await insider.client.threads.open(invoice.key(id));
      await admin.send('DELETE', `agents/${id}`);

      expect(await insider.client.threads.find(invoice.key(id))).toEqual({
        thread,
        role: 'participant',
        canStart: false,
      });
      const notFound = { code: 'assistant-agent-not-found' };
      await expect(invoice.lead.client.threads.find(invoice.key(id))).rejects.toMatchObject(
        notFound,
      );
      await expect(insider.client.threads.find(invoice.key('nobody'))).rejects.toMatchObject(
        notFound,
      );
    });
  });

  describe('a hand-off', () => {
    it('starts the other agent with its own rights, at most two deep, and carries the initiator along', async () => {
      const reply = (request) => {
        if (request.results.length > 0) return 'Done.';
        if (request.system.includes('You are first.')) return handOff('second');
        if (request.system.includes('You are second.')) return handOff('third');
        return {
          calls: [
            ...handOff('first').calls,
            ...invoice.call('credit', { policy: 'four-eyes' }).calls,
          ],
        };
      };
      invoice.script(...Array(6).fill(reply));
      await invoice.run('first', invoice.lead);
      await invoice.runsAre(['completed'], 'third');

      const third = invoice.requests.findLast(({ system }) => system.includes('You are third.'));
      expect(third.messages[0].text).toContain('Over to third.');
      expect(third.results.map(({ code }) => code)).toEqual([DENIED, undefined]);
      expect(await invoice.proposals('first')).toEqual([]);
      const [proposal] = await invoice.proposals('third');
      expect(await decide(invoice.lead, proposal)).toMatchObject(
        refusal(403, 'assistant-four-eyes-required'),
      );
    });

    it('is not offered to an agent that only observes', async () => {
      await invoice.run('watcher');
      expect(invoice.requests[0].tools).toEqual(['assistant_memory_update']);
    });
  });
});
