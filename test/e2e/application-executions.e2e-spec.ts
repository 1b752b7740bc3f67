import { Injectable } from '@nestjs/common';
import { defineTool, ProposalExecutor, Proposals, Tool, ToolError } from 'nest-assistant';
import { eventually } from '../support/wait.js';
import { tools } from './fixtures/office-invoices.js';
import { BACKENDS, clerk, decide, inboxOf, refusal, useOffice } from './fixtures/office.js';

const HOUR = 3_600_000;
const book = defineTool({
  ...tools.credit,
  id: 'invoices.book',
  executeInApplication: { reportWithinMs: HOUR },
  approvalPolicy: ({ cents }: any) => (cents > 100 ? { id: 'large', fourEyes: true } : undefined),
});

describe.each(BACKENDS)('with queues on %s', (backend) => {
  let received: any[], invoice;

  @Injectable()
  @ProposalExecutor()
  class Bookkeeping {
    execute(proposal) {
      received.push(proposal);
    }

    @Tool(book)
    book() {
      throw new Error('The handler is not for deferred proposals.');
    }
  }

  const office = useOffice(backend, {
    providers: [Bookkeeping],
    options: { agents: [clerk('clerk', { grants: [{ tool: book }, { tool: tools.remind }] })] },
  });
  const report = ({ approvalId }, attempt, outcome: any = 'executed', code?) =>
    office.host.app.get(Proposals).report({ approvalId, attempt, outcome, code });
  const resolve = (by, { approvalId }, action) =>
    by.post(`approvals/${approvalId}/resolve`, { action });

  beforeEach(() => {
    invoice = office.invoice();
    received = [];
  });

  async function handedOver(input?) {
    const proposal = await invoice.propose(input, { name: 'book' });
    await decide(invoice.lead, proposal);
    await eventually(() => expect(received).toHaveLength(1));
    return invoice.becomes(proposal, 'awaiting-application');
  }

  async function overdue() {
    const proposal = await handedOver();
    await office.host.clock.advance(2 * HOUR);
    return invoice.becomes(proposal, 'execution-unknown');
  }

  describe('a proposal that the application executes', () => {
    it('is handed over once, with its policy, and ends with the report', async () => {
      const proposal = await handedOver({ cents: 500 });
      await office.host.clock.advance(HOUR / 2);
      expect(received).toMatchObject([
        {
          approvalId: proposal.approvalId,
          arguments: { cents: 500 },
          policy: { id: 'large' },
          mode: 'deferred',
          attempt: 1,
        },
      ]);

      expect([
        await report(proposal, 2),
        await report(proposal, 1),
        await report(proposal, 1, 'failed'),
      ]).toEqual([false, true, false]);
      await invoice.becomes(proposal, 'executed');
    });

    it("fails with the application's code", async () => {
      const proposal = await handedOver();
      await report(proposal, 1, 'failed', 'period-closed');
      expect(await invoice.becomes(proposal, 'execution-failed')).toMatchObject({
        resultCode: 'period-closed',
      });
    });

    it('is unknown once the report is overdue, and a late one still counts', async () => {
      const proposal = await overdue();
      expect(await office.notified('outcome-unknown', proposal)).toContain(invoice.lead.id);
      expect(await report(proposal, 1)).toBe(true);
      expect(await invoice.becomes(proposal, 'executed')).toMatchObject({ resultCode: null });
    });

    it('takes no report once a person has resolved it', async () => {
      const proposal = await overdue();
      expect(await inboxOf(invoice.deputy, { status: 'execution-unknown' })).toEqual([
        proposal.approvalId,
      ]);
      expect(await resolve(invoice.member, proposal, 'mark-resolved')).toMatchObject(
        refusal(403, 'assistant-approval-policy-denied'),
      );
      expect((await resolve(invoice.deputy, proposal, 'mark-resolved')).body.status).toBe(
        'resolved',
      );
      expect(await report(proposal, 1)).toBe(false);
      expect((await resolve(invoice.deputy, proposal, 're-execute')).status).toBe(409);
    });

    it('is handed over again as a new attempt, once, when a person asks for it', async () => {
      const proposal = await overdue();
      await Promise.all(
        [invoice.lead, invoice.deputy].map((by) => resolve(by, proposal, 're-execute')),
      );
      await office.host.drain();
      expect(received.map(({ attempt }) => attempt)).toEqual([1, 2]);
      expect([await report(proposal, 1), await report(proposal, 2)]).toEqual([false, true]);
    });
  });

  it("a tool's unknown outcome is executed again only when a person asks for it", async () => {
    const proposal = await invoice.propose({}, { name: 'remind' });
    invoice.onCall = () => Promise.reject(new ToolError('ai-tool-outcome-unknown', 'No answer.'));
    await decide(invoice.lead, proposal);
    await invoice.becomes(proposal, 'execution-unknown');
    await office.host.clock.advance(HOUR);
    expect(invoice.called()).toEqual(['remind']);

    invoice.onCall = undefined;
    await resolve(invoice.lead, proposal, 're-execute');
    await invoice.becomes(proposal, 'executed');
    expect(invoice.called()).toEqual(['remind', 'remind']);
  });
});
