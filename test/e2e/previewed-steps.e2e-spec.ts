import { Injectable } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import {
  ActorDirectory,
  AgentRuns,
  defineEvent,
  defineTool,
  onEvent,
  Previews,
  SubjectType,
  Tool,
  ToolError,
  Undoes,
} from 'nest-assistant';
import { embeddedStorage } from 'nest-assistant/embedded';
import { ScriptedModel } from 'nest-assistant/testing';
import pg from 'pg';
import { DataSource, In } from 'typeorm';
import { z } from 'zod';
import { type Host, startHost, testAgent } from '../support/host.js';
import { createDatabase } from '../support/postgres.js';
import { eventually } from '../support/wait.js';
import { linesOf, Product, Review, SHOP_ROWS, SHOP_TABLES } from './fixtures/stock.js';

const STALE = 'assistant-approval-stale';

const productOf = ({ id }) => ({ type: 'product', id });
const tool = (name, settings = {}): any =>
  defineTool({
    id: `test.${name}`,
    description: 'For the tests.',
    input: z.object({ id: z.string(), to: z.string() }),
    effect: 'mutation',
    execution: 'transactional',
    subject: productOf,
    ...settings,
  });

// These four all set a product's status, and differ in how they are previewed.
const rehearsed = tool('rehearsed', { preview: 'rehearsal' });
const declared = tool('declared', { allowAgentGrant: true });
const fromTarget = tool('from-target');
const outside = tool('outside', { execution: 'at-most-once' });
const plain = tool('plain');
const plainReview = tool('plain-review');
const secret = tool('secret', { classification: 'confidential' });
const safe = tool('safe', { classification: 'confidential' });
const review = tool('review', { preview: 'rehearsal' });
const approveReviews = tool('approve-reviews', { preview: 'rehearsal' });

const reviewed = defineEvent({
  id: 'reviewed',
  payload: z.object({ id: z.string() }),
  subject: productOf,
});

let failingStatus: string | undefined;

const statusChange = ({ name, status }, to, locale) => [
  {
    label: name,
    action: 'update' as const,
    fields: [{ label: locale === 'nl' ? 'Toestand' : 'Status', before: status, after: to }],
  },
];

@Injectable()
@SubjectType('product')
class Products {
  constructor(private readonly source: DataSource) {}

  async load(ids) {
    const products = await this.source.manager.findBy(Product, { id: In(ids) });
    return products.map((product) => Object.assign(product, { displayName: product.name }));
  }

  async roles(_actor, products) {
    return new Map<string, any>(products.map(({ id }) => [id, 'participant']));
  }
}

@Injectable()
@ActorDirectory()
class Directory {
  find(id) {
    return { id, permissions: ['assistant'] };
  }
}

@Injectable()
class ShopTools {
  constructor(
    private readonly source: DataSource,
    private readonly runs: AgentRuns,
  ) {}

  @Tool(rehearsed)
  @Tool(declared)
  @Tool(fromTarget)
  @Tool(outside)
  @Tool(plain)
  @Tool(secret)
  @Tool(safe)
  async setStatus({ id, to }: any) {
    if (to === failingStatus) throw new ToolError('no-such-status', 'There is no such status.');
    await this.source.manager.update(Product, id, { status: to });
  }

  @Previews(declared)
  @Previews(outside)
  @Previews(secret)
  @Previews(safe, { safeForApprovers: true })
  async previewStatus({ id, to }: any, { locale }) {
    return statusChange(await this.source.manager.findOneByOrFail(Product, { id }), to, locale);
  }

  @Previews(fromTarget)
  previewFromTarget({ to }: any, { target, locale }: any) {
    return statusChange(target, to, locale);
  }

  @Undoes(rehearsed)
  @Undoes(declared)
  @Undoes(fromTarget)
  @Undoes(outside)
  @Undoes(secret)
  async restoreStatus({ id }: any, { changes }) {
    await this.source.manager.update(Product, id, { status: changes[0].fields[0].before });
  }

  @Tool(review)
  @Tool(plainReview)
  async review({ id, to }: any, { tx }: any) {
    await this.runs.publish(reviewed({ id }), { tx });
    return { id: (await tx.save(Review, { product: { id }, text: to })).id };
  }

  @Undoes(review)
  async removeReview(_input, { result }: any, { tx }: any) {
    await tx.delete(Review, result.id);
  }

  @Tool(approveReviews)
  async approveReviews({ id }: any, { tx }: any) {
    await tx.query("UPDATE reviews SET text = text || '!' WHERE product_id = $1", [id]);
  }
}

const agents = [
  { ...testAgent, plans: true },
  {
    ...testAgent,
    id: 'watcher',
    plans: true,
    run: {
      worksOn: ['product'],
      grants: [{ tool: declared }],
      triggers: [onEvent(reviewed, { id: 'reviewed', message: 'A new review.' })],
    },
  },
];

describe.each(['PostgreSQL', 'the embedded database'])('Previewed steps on %s', (kind) => {
  let host: Host, person, database, source: DataSource;
  let calls, told;

  beforeAll(async () => {
    const embedded = kind === 'PostgreSQL' ? undefined : embeddedStorage();
    database = embedded ?? (await createDatabase());
    const reply = ({ results }) => {
      const step = calls && { calls };
      if (results.length > 0) told = results.map(({ code }) => code ?? 'succeeded');
      calls = undefined;
      return step ?? 'Done.';
    };
    host = await startHost({
      database,
      model: new ScriptedModel().script(...Array(500).fill(reply)),
      options: { agents, storage: embedded, locales: ['en', 'nl'] },
      providers: [Products, Directory, ShopTools],
      imports: [
        TypeOrmModule.forRoot({
          type: 'postgres',
          driver: pg,
          url: database.url,
          extra: { stream: embedded?.stream },
          entities: [Product, Review],
        }),
      ],
    });
    source = host.app.get(DataSource);
    await source.query(SHOP_TABLES);
  }, 120_000);
  beforeEach(async () => {
    [person, failingStatus] = [host.person(), undefined];
    await source.query(SHOP_ROWS);
  });
  afterEach(() => host.drain());
  afterAll(async () => {
    await host?.close();
    await database.drop?.();
  });

  const statuses = async () =>
    (await source.query('SELECT status FROM products ORDER BY id')).map(({ status }) => status);
  const setByColleague = (id, status) => source.manager.update(Product, id, { status });

  async function propose(...steps: [any, string, string][]) {
    calls = steps.map(([{ id: tool }, id, to]) => ({ tool, input: { id, to } }));
    const chat = await person.newChat();
    const { approval } = await person.send(chat);
    const approve = async (fields?) =>
      (await person.decide(chat, approval, 'approve', fields)) && told;
    return { ...approval, approve };
  }

  const askToUndo = ({ approvalId }) => person.client.approvals.undo(approvalId);

  async function carryOut({ approvalId, proposalHash }) {
    const decision = { decision: 'approve', expectedProposalHash: proposalHash };
    await person.post(`approvals/${approvalId}/decisions`, decision);
    return eventually(async () => {
      const { status } = (await person.get(`approvals/${approvalId}`)).body;
      expect(status).not.toMatch(/^(pending|approved|executing)$/);
      return status;
    });
  }

  describe.each([rehearsed, declared, fromTarget, outside])('with $id', (tool) => {
    it('shows a change, makes it, and takes it back', async () => {
      const proposal = await propose([tool, 'lamp', 'sold']);
      expect(linesOf(proposal.changes)).toEqual([
        expect.stringContaining('Lamp [Status: listed > sold]'),
      ]);
      expect([await proposal.approve(), await statuses()]).toEqual([
        ['succeeded'],
        ['listed', 'sold'],
      ]);
      const undo = await askToUndo(proposal);
      expect(linesOf(undo.changes)).toEqual([
        expect.stringContaining('Lamp [Status: sold > listed]'),
      ]);
      expect([await carryOut(undo), await statuses()]).toEqual(['executed', ['listed', 'listed']]);
    });

    it("does not overwrite a colleague's change", async () => {
      const proposal = await propose([tool, 'lamp', 'sold']);
      await setByColleague('lamp', 'reserved');
      expect([await proposal.approve(), await statuses()]).toEqual([
        [STALE],
        ['listed', 'reserved'],
      ]);
    });

    it.each(['before', 'after'])('does not undo over a change made %s asking', async (when) => {
      const proposal = await propose([tool, 'lamp', 'sold']);
      await proposal.approve();
      if (when === 'before') await setByColleague('lamp', 'reserved');
      const undo = await askToUndo(proposal);
      if (when === 'after') await setByColleague('lamp', 'reserved');
      expect([await carryOut(undo), await statuses()]).toEqual(['stale', ['listed', 'reserved']]);
    });
  });

  it.each([
    ['rehearsed steps', rehearsed, rehearsed, 'reserved'],
    ['declared steps', declared, declared, 'reserved'],
    ['steps that read their target', fromTarget, fromTarget, 'reserved'],
    ['a declared step after a rehearsed one', rehearsed, declared, 'reserved'],
  ])('runs and undoes %s on one row', async (_name, first, second, shownBefore) => {
    const plan = await propose([first, 'lamp', 'reserved'], [second, 'lamp', 'sold']);
    expect(plan.steps.map(({ changes }) => changes[0].fields[0].before)).toEqual([
      'listed',
      shownBefore,
    ]);
    expect(await plan.approve()).toEqual(['succeeded', 'succeeded']);
    expect(await statuses()).toEqual(['listed', 'sold']);
    const undo = await askToUndo(plan);
    expect(undo.steps.map(({ changes }) => changes[0].fields[0].before)).toEqual([
      'sold',
      'reserved',
    ]);
    expect(await carryOut(undo)).toBe('executed');
    expect(await statuses()).toEqual(['listed', 'listed']);
  });

  describe('after a step that cannot be run ahead', () => {
    it.each([
      ['rehearsed step after a declared one', declared, rehearsed],
      ['rehearsed step after one without a preview', plain, rehearsed],
      ['declared step after one without a preview', plain, declared],
    ])(
      'a %s shows no value that it cannot know, and is still bound',
      async (_name, first, second) => {
        const steps: any[] = [
          [first, 'lamp', 'reserved'],
          [second, 'lamp', 'sold'],
        ];
        const stale = await propose(...steps);
        expect(linesOf(stale.steps[1].changes)).toEqual([
          expect.stringContaining('Lamp [Status: ? > sold]'),
        ]);
        await setByColleague('lamp', 'lost');
        expect(await stale.approve()).toEqual([STALE, STALE]);
        expect(await (await propose(...steps)).approve()).toEqual(['succeeded', 'succeeded']);
        expect(await statuses()).toEqual(['listed', 'sold']);
      },
    );

    it.each([
      ['nothing left to do', 'sold', 'sold'],
      ['something to do only then', 'sold', 'listed'],
    ])('a step runs that has %s', async (_name, first, second) => {
      const plan = await propose([declared, 'lamp', first], [rehearsed, 'lamp', second]);
      expect(plan.steps[1].dependsOnEarlierStep).toBe(true);
      expect(await plan.approve()).toEqual(['succeeded', 'succeeded']);
      expect(await statuses()).toEqual(['listed', second]);
    });

    it("a step may change a row that the earlier one creates, and not a colleague's", async () => {
      const steps: any[] = [
        [plainReview, 'lamp', 'Bright'],
        [approveReviews, 'lamp', ''],
      ];
      const stale = await propose(...steps);
      await source.query("INSERT INTO reviews (product_id, text) VALUES ('lamp', 'Dim')");
      expect(await stale.approve()).toEqual([STALE, STALE]);
      expect(await (await propose(...steps)).approve()).toEqual(['succeeded', 'succeeded']);
    });

    it('a step on another subject keeps its values', async () => {
      const plan = await propose([plain, 'kettle', 'sold'], [rehearsed, 'lamp', 'sold']);
      expect(linesOf(plan.steps[1].changes)).toEqual([
        'update Product: Lamp [Status: listed > sold]',
      ]);
    });

    it('an undo runs whose rehearsal finds nothing to do yet', async () => {
      const plan = await propose([rehearsed, 'lamp', 'sold'], [declared, 'lamp', 'listed']);
      await plan.approve();
      expect(await carryOut(await askToUndo(plan))).toBe('executed');
    });

    it('that step can be left out', async () => {
      const plan = await propose([plain, 'lamp', 'reserved'], [rehearsed, 'lamp', 'sold']);
      const codes = await plan.approve({ skip: [plan.steps[0].invocationId] });
      expect(codes).toEqual(['assistant-approval-rejected', 'succeeded']);
    });

    it('the plan is undone with the values that it really found', async () => {
      const plan = await propose(
        [declared, 'lamp', 'reserved'],
        [rehearsed, 'lamp', 'sold'],
        [declared, 'lamp', 'lost'],
      );
      expect(plan.steps.map(({ changes }) => changes[0].fields[0].before)).toEqual([
        'listed',
        '?',
        '?',
      ]);
      await plan.approve();
      const undo = await askToUndo(plan);
      expect(linesOf(undo.steps[0].changes)).toEqual(['update Lamp [Status: lost > sold]']);
      expect([await carryOut(undo), await statuses()]).toEqual(['executed', ['listed', 'listed']]);
    });
  });

  it("shows a confidential tool's changes only if they are safe for approvers", async () => {
    const plan = await propose([secret, 'kettle', 'sold'], [safe, 'lamp', 'sold']);
    expect(plan.steps).toMatchObject([
      { arguments: null, changes: [], omittedChanges: 1 },
      { arguments: null, changes: statusChange({ name: 'Lamp', status: 'listed' }, 'sold', 'en') },
    ]);
    await setByColleague('kettle', 'reserved');
    expect(await plan.approve()).toEqual([STALE, STALE]);
  });

  it('undoes a confidential change without showing it', async () => {
    const proposal = await propose([secret, 'lamp', 'sold']);
    await proposal.approve();
    const undo = await askToUndo(proposal);
    expect(JSON.stringify([proposal, undo])).not.toMatch(/listed|sold/);
    expect([await carryOut(undo), await statuses()]).toEqual(['executed', ['listed', 'listed']]);
  });

  it('shows each reader of a thread the changes in their language', async () => {
    calls = ['reserved', 'sold'].map((to) => ({ tool: declared.id, input: { id: 'lamp', to } }));
    const key = { agentId: 'watcher', subjectType: 'product', subjectId: 'lamp' };
    const { conversationId } = await person.client.threads.start({ ...key, message: 'Go.' });
    const plan = await eventually(async () => {
      const { items } = await person.client.threads.proposals(conversationId);
      expect(items).toHaveLength(1);
      return items[0];
    });
    const shownIn = async (language) => {
      const { body } = await person.get(`approvals/${plan.approvalId}`, {
        'accept-language': language,
      });
      return body.steps.flatMap(({ changes }) => linesOf(changes));
    };
    const lines = (label) => [
      `update Lamp [${label}: listed > reserved]`,
      `update Lamp [${label}: reserved > sold]`,
    ];
    expect(await shownIn('nl-BE')).toEqual(lines('Toestand'));
    expect(await shownIn('en')).toEqual(lines('Status'));
    expect(await shownIn('fr')).toEqual(lines('Status'));
  });

  it('lets a step change a row that an earlier one creates', async () => {
    const plan = await propose([review, 'lamp', 'Bright'], [approveReviews, 'lamp', '']);
    expect(linesOf(plan.steps[1].changes)).toEqual(['update Review [Text: Bright > Bright!]']);
    expect(await plan.approve()).toEqual(['succeeded', 'succeeded']);
  });

  it('does nothing of a plan whose last step is stale, or fails', async () => {
    const steps: any[] = [
      [rehearsed, 'kettle', 'sold'],
      [declared, 'lamp', 'lost'],
    ];
    const stale = await propose(...steps);
    await setByColleague('lamp', 'reserved');
    expect(await stale.approve()).toEqual([STALE, STALE]);
    const failing = await propose(...steps);
    failingStatus = 'lost';
    expect(await failing.approve()).toEqual(['ai-tool-failed', 'no-such-status']);
    expect(await statuses()).toEqual(['listed', 'reserved']);
  });

  it('removes what a call has created, unless it has been edited since', async () => {
    const [kept, removed] = [
      await propose([review, 'lamp', 'Bright']),
      await propose([review, 'lamp', 'Dim']),
    ];
    await kept.approve();
    await removed.approve();
    await source.query("UPDATE reviews SET text = 'Very bright' WHERE text = 'Bright'");
    expect(await carryOut(await askToUndo(kept))).toBe('stale');
    expect(await carryOut(await askToUndo(removed))).toBe('executed');
    expect(await source.query("SELECT text FROM reviews WHERE product_id = 'lamp'")).toEqual([
      { text: 'Very bright' },
    ]);
  });

  it("publishes a handler's event when it runs, and not when it is rehearsed", async () => {
    const runs = async () => {
      await host.drain();
      return Number((await source.query('SELECT count(*) FROM nhai.runs'))[0].count);
    };
    const before = await runs();
    const proposal = await propose([review, 'kettle', 'Quick']);
    expect([proposal.changes.length, await runs()]).toEqual([1, before]);
    await proposal.approve();
    await eventually(async () => expect(await runs()).toBe(before + 1));
  });
});

it('names each mistake with a preview or an undo at start-up', async () => {
  const [loose, read] = [
    tool('loose', { execution: 'idempotent', preview: 'rehearsal', subject: undefined }),
    tool('read', { effect: 'read-only', execution: undefined, subject: undefined }),
  ];
  const both = tool('both', { preview: 'rehearsal', subject: undefined });

  @Injectable()
  class Mistakes {
    @Tool(loose) @Tool(read) @Tool(both) handle() {}
    @Previews(read) @Previews(both) preview(): any {}
    @Undoes('api.orders.ship') @Undoes(both) undo() {}
    @Undoes(both) undoAgain() {}
  }

  const { message } = await startHost({ providers: [Mistakes] }).catch((error) => error);
  expect(message).toContain('only a transactional tool can be rehearsed');
  expect(message).toContain('"test.read" only reads');
  expect(message).toContain('"test.both" is also previewed by its rehearsal');
  expect(message).toContain('"api.orders.ship" has no @Tool handler');
  expect(message).toContain('"test.both" is also undone by Mistakes.undo');
});
