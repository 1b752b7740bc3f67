import { Injectable } from '@nestjs/common';
import { onSchedule } from 'nest-assistant';
import { eventually } from '../support/wait.js';
import { agentFields } from './fixtures/admin-person.js';
import { BACKENDS, clerk, useOffice } from './fixtures/office.js';

const DAY = 86_400_000;

describe.each(BACKENDS)('with queues on %s', (backend) => {
  let overdue: any[] = [];

  @Injectable()
  class Overdue {
    list() {
      return overdue.map(({ id }) => ({ type: 'invoice', id, tenantId: null }));
    }
  }

  /** Half a day away, so that it comes round only when a test moves the clock. */
  const daily = { cron: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`, timeZone: 'UTC' };

  const office = useOffice(backend, {
    providers: [Overdue],
    options: {
      subjectSets: { overdue: Overdue },
      serviceAccounts: [
        { actorId: 'robot', description: 'Reads invoices.' },
        { actorId: 'gone', description: 'Is in no directory.' },
      ],
      approvalPolicies: [{ id: 'two', quorum: 2 }],
      agents: [
        clerk('clerk', {
          triggers: [
            onSchedule({ id: 'chase', ...daily, subjects: Overdue, message: 'Chase it.' }),
          ],
        }),
        clerk('overseer', {
          worksOn: ['nh-system'],
          triggers: [onSchedule({ id: 'digest', ...daily, message: 'Sum up.' })],
        }),
        clerk('regional', {
          worksOn: ['nh-system'],
          perDivision: true,
          triggers: [onSchedule({ id: 'digest', ...daily, message: 'Sum up.' })],
        }),
      ],
    },
  });

  describe("an administrator's agent", () => {
    it('works on subjects with the least of settings', async () => {
      const invoice = office.invoice();
      const { id } = await office
        .admin()
        .create({ toolSelectors: ['invoices.*'], run: { worksOn: ['invoice'] } });
      invoice.script(invoice.call('get'));
      expect(await invoice.run(id)).toMatchObject({ status: 'completed' });
      expect(invoice.codes()).toEqual(['ai-tool-not-authorized']);
    });

    it("takes a service account and a policy from the code's lists", async () => {
      const invoice = office.invoice();
      invoice.join('participant', { sub: 'robot' });
      const run = {
        worksOn: ['invoice'],
        accountability: { kind: 'service-account', actorId: 'robot' },
        approvalPolicy: 'two',
      };
      const { id } = await office.admin().create({ toolSelectors: ['invoices.*'], run });
      expect(await invoice.propose({}, { agentId: id })).toMatchObject({ policyId: 'two' });
    });

    const toolsOf = async (id, draft) => {
      const { body } = await office.admin().send('POST', `agents/${id}/run-tools`, draft);
      return Object.fromEntries(
        body.map((tool) => [tool.id.slice('invoices.'.length), `${tool.offered}: ${tool.reason}`]),
      );
    };

    it('tells before a save which tools a run gets, and the run gets those', async () => {
      const admin = office.admin();
      const toolSelectors = ['invoices.get', 'invoices.margin', 'invoices.credit'];
      const agent = await admin.create({ toolSelectors, run: { worksOn: ['invoice'] } });
      const account = (actorId) => ({ accountability: { kind: 'service-account', actorId } });
      expect(await toolsOf(agent.id, {})).toEqual({
        get: 'never: no-rights',
        margin: 'never: no-rights',
        credit: 'never: no-rights',
      });
      expect(await toolsOf(agent.id, { run: account('gone') })).toMatchObject({
        get: 'never: account-not-found',
      });
      const invoice = office.invoice();
      const asLead = await admin.send('POST', `agents/${agent.id}/run-tools`, {
        run: account(invoice.lead.id),
      });
      expect(asLead).toMatchObject({ status: 400, body: { errors: { run: ['not-allowed'] } } });

      invoice.join('participant', { sub: 'robot' });
      const draft = { autonomy: 'observe', run: account('robot') };
      expect(await toolsOf(agent.id, draft)).toEqual({
        get: 'always: service-account',
        margin: 'never: policy',
        credit: 'never: only-reads',
      });
      expect(await admin.agent(agent.id)).toEqual(agent);
      await admin.save(agent, draft);
      invoice.script(invoice.call('get'), invoice.call('margin'), invoice.call('credit'));
      await invoice.run(agent.id);
      expect(invoice.called()).toEqual(['get']);
      expect(await invoice.proposals(agent.id)).toEqual([]);
    });

    it("tells what is left of the code's grants", async () => {
      const grants = [{ toolId: 'invoices.get' }, { toolId: 'invoices.credit', triggerOnly: true }];
      expect(await toolsOf('clerk', { run: { grants } })).toMatchObject({
        get: 'always: granted',
        credit: 'sometimes: trigger-only',
        remind: 'never: no-rights',
      });
    });

    const timesOf = (crons, timeZone = 'Asia/Tokyo') =>
      office.admin().send('POST', 'agents/clerk/schedule-times', {
        schedules: crons.map((cron) => ({ cron, timeZone })),
      });

    it('tells when and how often a schedule fires', async () => {
      const { body } = await timesOf([
        '30 8 * * *',
        '* * * * * *',
        '*/20 9-11 * * 1',
        '@hourly',
        '0 0 29 2 *',
        '0 0 * 2 1#5',
      ]);
      expect(body.schedules.map(({ runsPerDay }) => runsPerDay)).toEqual([1, 86_400, 9, 24, 1, 1]);
      expect(body.codeRunsPerDay).toBe(1);
      const [first] = body.schedules[0].nextTimes;
      expect(first).toMatch(/T23:30:00.000Z$/);
      expect(
        body.schedules[0].nextTimes.map((time) => Date.parse(time) - Date.parse(first)),
      ).toEqual([0, DAY, 2 * DAY]);
    });

    it('tells what is wrong with an expression', async () => {
      const faults = {
        '': 'field-count',
        'every day': 'field-count',
        '60 * * * * *': 'second',
        'H * * * *': 'minute',
        '0 24 * * *': 'hour',
        '0 0 32 * *': 'day-of-month',
        '0 0 1 13 *': 'month',
        '0 0 * * someday': 'day-of-week',
        '0 0 30 2 *': 'never',
      };
      const { body } = await timesOf(Object.keys(faults));
      expect(body.schedules.map(({ fault }) => fault)).toEqual(Object.values(faults));
      expect(await timesOf(['0 8 * * *'], 'Mars/Olympus')).toMatchObject({
        status: 400,
        body: { message: expect.stringContaining('timeZone') },
      });
    });

    const schedule = (fields) => ({
      schedules: [
        { id: 'daily', cron: '0 7 * * *', subjectSet: 'overdue', message: 'Go.', ...fields },
      ],
    });

    it.each([
      [/cron/, schedule({ cron: '61 * * * *' })],
      [/timeZone/, schedule({ timeZone: 'Mars/Olympus' })],
      [/subjectSet/, schedule({ subjectSet: 'everything' })],
      [/worksOn/, { worksOn: ['planet'] }],
      [/accountability/, { accountability: { kind: 'service-account', actorId: 'the-boss' } }],
      [/grants/, { grants: [{ toolId: 'invoices.get' }] }],
      [/approvalPolicy/, { approvalPolicy: 'none' }],
    ])('is refused for %s', async (field, run) => {
      const { status, body } = await office
        .admin()
        .send(
          'POST',
          'agents',
          agentFields({ toolSelectors: ['invoices.*'], run: { worksOn: ['invoice'], ...run } }),
        );
      expect([status, Object.keys(body.errors), body.message]).toEqual([
        400,
        ['run'],
        expect.stringMatching(field),
      ]);
    });

    it('has a schedule that fires each time once on two nodes, until it is removed', async () => {
      const invoice = office.invoice();
      overdue = [invoice];
      const node = await office.startNode();
      const admin = office.admin();
      const agent = await admin.create({
        run: { worksOn: ['invoice'], ...schedule({ cron: '*/2 * * * * *', whenBusy: 'queue' }) },
      });
      await eventually(() => expect(invoice.requests.length).toBeGreaterThanOrEqual(3));
      await admin.save(agent, { run: { schedules: [] } });
      await node.close();
      await office.host.drain();

      const { items } = await invoice.lead.client.threads.runs(await invoice.threadOf(agent.id));
      const ticksSince = ({ createdAt }) => Math.floor(Date.parse(createdAt) / 2000);
      expect(items.length).toBeLessThanOrEqual(ticksSince(items[0]) - ticksSince(items.at(-1)) + 2);
      await office.host.clock.advance(60_000);
      expect(invoice.requests).toHaveLength(items.length);
    });
  });

  it('a schedule fires for each of its subjects, or for the application or its divisions', async () => {
    overdue = [office.invoice({ tenantId: 'north' }), office.invoice()];
    office.divisions.push({ id: 'east' }, { id: 'west' });
    const counts = () =>
      [...overdue.map(({ id }) => id), 'global', 'division:east', 'division:west'].map(
        (id) => office.scriptFor(id).requests.length,
      );

    await office.host.clock.advance(DAY);
    expect(counts()).toEqual([1, 1, 1, 1, 1]);
    expect(await overdue[0].runsAre(['completed'])).toMatchObject([{ triggerId: 'chase' }]);
    // Times that were missed fire as one.
    await office.host.clock.advance(3 * DAY);
    expect(counts()).toEqual([2, 2, 2, 2, 2]);
  });
});
