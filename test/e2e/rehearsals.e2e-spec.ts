import { randomUUID } from 'node:crypto';
import { Controller, Injectable, Param, Post } from '@nestjs/common';
import { ActorDirectory, RouteCredentials, RouteTool, ToolError, Undoes } from 'nest-assistant';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { isRehearsal } from '../../libs/assistant/src/platform/index.js';
import { eventually, gate } from '../support/wait.js';
import { testAgent } from '../support/host.js';
import { linesOf, Product, Review, SHOP_ROWS, withShop } from './fixtures/stock.js';
import { useBench } from './fixtures/tool-bench.js';
import { mutationTool } from './fixtures/tool-stub.js';
import { withPg } from './fixtures/tool-transactions.js';

const STALE = 'assistant-approval-stale';
const REHEARSED = { execution: 'transactional', preview: 'rehearsal' } as const;
const change = mutationTool('test.change', REHEARSED);
const secret = mutationTool('test.secret', { ...REHEARSED, classification: 'confidential' });

const sql = (text: string) => (tx) => tx.query(text);
const SELL_LAMP = "UPDATE products SET status = 'sold' WHERE id = 'lamp'";
const LAMP_SOLD = 'update Product: Lamp [Status: listed > sold]';

const routeRuns: boolean[] = [];

@Controller('products')
class ProductsController {
  constructor(private readonly source: DataSource) {}

  @Post(':id/sell')
  @RouteTool(REHEARSED)
  async sell(@Param('id') id: string) {
    routeRuns.push(isRehearsal());
    await this.source.manager.update(Product, id, { status: 'sold' });
  }

  @Undoes('api.products.sell')
  async unsell({ params }: any, { changes }) {
    await this.source.manager.update(Product, params.id, { status: changes[0].fields[0].before });
  }
}

/** An undo runs after the request that approves it. These routes ask for no credential. */
@Injectable()
@ActorDirectory()
@RouteCredentials()
class People {
  find(id) {
    return { id, permissions: ['assistant'] };
  }
  headersFor() {
    return {};
  }
}

function helpersFor(bench) {
  const query = (text: string) => bench.database.query(text);
  beforeEach(() => query(SHOP_ROWS));
  return {
    query,
    everything: () =>
      query(`SELECT (SELECT json_agg(p ORDER BY id) FROM products p) AS products,
        (SELECT json_agg(r ORDER BY id) FROM reviews r) AS reviews, (SELECT count(*) FROM status_log)`),
    propose(handle: (tx, context) => unknown) {
      change.handle = async (_input, context) => void (await handle(context.tx, context));
      return bench.call(change.with());
    },
    async approve(chat) {
      await chat.approve();
      return bench.told[0].code ?? 'succeeded';
    },
  };
}

describe('A rehearsal', () => {
  const bench = useBench({
    tools: [change, secret],
    providers: [People],
    prepare: withShop,
    host: { controllers: [ProductsController] },
    options: {
      routeTools: [ProductsController],
      agents: [{ ...testAgent, tools: ['test.*', 'api.*'] }],
    },
  });
  const { query, everything, propose, approve } = helpersFor(bench);

  async function asColleague(statement: string) {
    const client = new pg.Client(bench.database.url);
    await client.connect();
    await client.query(`BEGIN; ${statement}`);
    return (ending: string) => client.query(ending).finally(() => client.end());
  }

  it.each<[string, (tx) => unknown, string[]]>([
    [
      'save()',
      async (tx) => {
        const lamp = await tx.findOneBy(Product, { id: 'lamp' });
        await tx.save(Object.assign(lamp, { status: 'sold' }));
      },
      [LAMP_SOLD],
    ],
    ['update()', (tx) => tx.update(Product, 'lamp', { status: 'sold' }), [LAMP_SOLD]],
    ['raw SQL', sql(SELL_LAMP), [LAMP_SOLD]],
    [
      'two writes to one row',
      async (tx) => {
        await tx.increment(Product, { id: 'lamp' }, 'unitsInStock', 2);
        await tx.transaction(sql(SELL_LAMP));
      },
      ['update Product: Lamp [Status: listed > sold; Units in stock: 5 > 7]'],
    ],
    [
      'a new row, without its generated id',
      (tx) => tx.save(Review, { product: { id: 'lamp' }, text: 'Bright' }),
      ['create Review [Text: null > Bright; Product id: null > lamp]'],
    ],
    [
      'a cascade',
      (tx) => tx.transaction((inner) => inner.delete(Product, 'kettle')),
      [
        'delete Product: Kettle [Id: kettle > null; Name: Kettle > null; Status: listed > null; Units in stock: 5 > null; Checked at: 2020-01-01T00:00:00.000Z > null]',
        'delete Review: 1 [Id: 1 > null; Text: Loud > null; Product id: kettle > null]',
      ],
    ],
    [
      'a trigger on a table without an entity',
      (tx) => tx.update(Product, 'lamp', { status: 'recalled' }),
      ['update Product: Lamp [Status: listed > recalled]', 'create 1 × status_log []'],
    ],
    [
      'a soft delete',
      (tx) => tx.softDelete(Product, 'lamp'),
      [expect.stringMatching(/^delete Product: Lamp \[Deleted at: null > \d{4}-/)],
    ],
    [
      'nothing of a nested transaction that failed',
      async (tx) => {
        await tx.transaction(sql('DELETE FROM reviews; SELECT 1 / 0')).catch(() => undefined);
        await tx.query(SELL_LAMP);
      },
      [LAMP_SOLD],
    ],
    [
      'no excluded, unselected or masked value',
      (tx) =>
        tx.update(Product, 'kettle', { supplierPin: 'new', margin: 'new', account: 'NL001234' }),
      ['update Product: Kettle [Account: null > …34]'],
    ],
    [
      'an id and a time that differ each time',
      async (tx) => {
        await tx.update(Product, 'lamp', { checkedAt: new Date() });
        await tx.insert(Product, { id: randomUUID(), name: 'Fan' });
      },
      expect.arrayContaining([expect.stringMatching(/^create Product: Fan \[Name: /)]),
    ],
  ])('shows %s, which happens only once it is approved', async (_name, handle, lines) => {
    const before = await everything();
    const chat = await propose(handle);
    expect(linesOf(chat.approval.changes)).toEqual(lines);
    expect(JSON.stringify(await chat.reload())).not.toContain('secret');
    expect(await everything()).toEqual(before);
    expect(await approve(chat)).toBe('succeeded');
    expect(await everything()).not.toEqual(before);
  });

  it('tells the handler, and gives it another key than the real run', async () => {
    await approve(await propose(sql(SELL_LAMP)));
    const [rehearsal, real] = change.runs.map(({ context }) => context);
    expect([change.runs.length, rehearsal.isRehearsal, real.isRehearsal]).toEqual([2, true, false]);
    expect(rehearsal.idempotencyKey).not.toBe(real.idempotencyKey);
  });

  it('works for a route', async () => {
    const chat = await bench.call({ tool: 'api.products.sell', input: { params: { id: 'lamp' } } });
    expect(linesOf(chat.approval.changes)).toEqual([LAMP_SOLD]);
    expect([await approve(chat), routeRuns]).toEqual(['succeeded', [true, false]]);
  });

  it('takes back the call of a route', async () => {
    const before = await query('SELECT id, status FROM products ORDER BY id');
    const chat = await bench.call({ tool: 'api.products.sell', input: { params: { id: 'lamp' } } });
    await approve(chat);
    const { approvals } = bench.person.client;
    const undo = await approvals.undo(chat.approval.approvalId);
    expect(linesOf(undo.changes)).toEqual(['update Product: Lamp [Status: sold > listed]']);
    await approvals.decide(undo, { decision: 'approve' });
    await eventually(async () =>
      expect((await approvals.get(undo.approvalId)).status).toBe('executed'),
    );
    expect(await query('SELECT id, status FROM products ORDER BY id')).toEqual(before);
  });

  it('proposes nothing if it loses its connection, and works the next time', async () => {
    const before = await everything();
    const chat = await propose(async (tx) => {
      await tx.query(SELL_LAMP);
      await tx.query('SELECT pg_terminate_backend(pg_backend_pid())');
    });
    expect(chat.turn.outcome).toMatchObject({
      status: 'failed',
      errorCode: 'assistant-storage-unavailable',
    });
    expect(await chat.statuses()).toEqual({ chat: 'idle', calls: ['not-executed'], approvals: [] });
    expect(await everything()).toEqual(before);
    bench.steps.push({ calls: [change.with()] });
    change.handle = async (_input, { tx }) => void (await tx.query(SELL_LAMP));
    expect(linesOf((await chat.send()).approval.changes)).toEqual([LAMP_SOLD]);
  });

  it('shows no value of a confidential tool, and binds it all the same', async () => {
    secret.handle = async (_input, { tx }) => void (await tx.query(SELL_LAMP));
    const chat = await bench.call(secret.with());
    expect(JSON.stringify(chat.approval)).not.toMatch(/Lamp|sold/);
    await query("UPDATE products SET status = 'reserved'");
    expect(await approve(chat)).toBe(STALE);
  });

  const SELL_LISTED = "UPDATE products SET status = 'sold' WHERE status = 'listed'";
  it.each([
    ['has set the same column', SELL_LAMP, "UPDATE products SET status = 'reserved'"],
    ['has set the same value', SELL_LAMP, SELL_LAMP],
    ['has deleted the row', SELL_LAMP, "DELETE FROM products WHERE id = 'lamp'"],
    ['has added a row that matches', SELL_LISTED, "INSERT INTO products VALUES ('fan', 'Fan')"],
    [
      'has added a row that a cascade would take',
      "DELETE FROM products WHERE id = 'lamp'",
      "INSERT INTO reviews (product_id, text) VALUES ('lamp', 'New')",
    ],
    [
      'has set a hidden column that it overwrites',
      "UPDATE products SET margin = 'low' WHERE id = 'lamp'",
      "UPDATE products SET margin = 'high'",
    ],
    [
      'has made another row the one that matches',
      "UPDATE products SET status = 'sold' WHERE name = 'Lamp'",
      "UPDATE products SET name = CASE id WHEN 'lamp' THEN 'Old lamp' ELSE 'Lamp' END",
    ],
  ])('is stale when a colleague %s', async (_name, statement, theirs) => {
    const chat = await propose(sql(statement));
    await query(theirs);
    const before = await everything();
    expect(await approve(chat)).toBe(STALE);
    expect((await chat.statuses()).approvals).toEqual(['stale']);
    expect(await everything()).toEqual(before);
  });

  it("is not stale for a colleague's change to another column or row", async () => {
    const chat = await propose((tx) =>
      tx.update(Product, 'lamp', { status: 'sold', checkedAt: new Date() }),
    );
    const { manager } = bench.host.app.get(DataSource);
    await manager.update(Product, 'lamp', { unitsInStock: 1, checkedAt: new Date() });
    await manager.update(Product, 'kettle', { status: 'reserved' });
    expect(await approve(chat)).toBe('succeeded');
  });

  it('is stale when a colleague commits while the call waits for their lock', async () => {
    const chat = await propose(sql(SELL_LAMP));
    const end = await asColleague("UPDATE products SET status = 'reserved'");
    const approving = approve(chat);
    await eventually(async () => {
      const waiting = await query(`SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock'`);
      expect(waiting).toHaveLength(1);
    });
    await end('COMMIT');
    expect(await approving).toBe(STALE);
  });

  it('starts again when a colleague changes its row while it runs', async () => {
    const chat = await propose(async (tx) => {
      if (change.runs.length === 1) await query('UPDATE products SET "unitsInStock" = 0');
      await tx.query(SELL_LAMP);
    });
    expect(linesOf(chat.approval.changes)).toEqual([LAMP_SOLD]);
    expect(await approve(chat)).toBe('succeeded');
  });

  it('takes nothing that others write meanwhile for its own', async () => {
    await query("INSERT INTO reviews (product_id, text) VALUES ('lamp', 'Dim'), ('lamp', 'Warm')");
    const chat = await propose(async (tx) => {
      await tx.delete(Review, 1);
      await query("DELETE FROM reviews WHERE id = 2; UPDATE reviews SET text = 'Hot' WHERE id = 3");
    });
    expect(chat.approval.changes.map(({ label }) => label)).toEqual(['Review: 1']);
    expect(await approve(chat)).toBe('succeeded');
  });

  it.each<[string, (tx) => unknown, string]>([
    ['a refusal', () => Promise.reject(new ToolError('sold-out', 'None left.')), 'sold-out'],
    [
      'a deferred constraint',
      sql("INSERT INTO reviews (product_id, text) VALUES ('none', 'Lost')"),
      'ai-tool-failed',
    ],
    ['TRUNCATE, which it cannot show', sql('TRUNCATE reviews'), 'ai-tool-failed'],
  ])('goes back to the model after %s', async (_name, handle, code) => {
    const before = await everything();
    const chat = await propose(handle);
    expect(bench.told[0].code).toBe(code);
    expect((await chat.statuses()).approvals).toEqual([]);
    expect(await everything()).toEqual(before);
  });

  it("gives up on someone else's lock, and keeps none of its own", async () => {
    const end = await asColleague(SELL_LAMP);
    await propose(sql(SELL_LAMP)).finally(() => end('ROLLBACK'));
    expect(bench.told[0].code).toBe('ai-tool-timeout');
    await propose(sql(SELL_LAMP));
    expect(await query('SELECT FROM products FOR UPDATE NOWAIT')).toHaveLength(2);
  });

  it('lets nothing write that it leaves behind', async () => {
    const [go, written] = [gate(), gate()];
    const source = bench.host.app.get(DataSource);
    const chat = await propose((_tx, { isRehearsal }) => {
      void go.opened
        .then(() => source.query('INSERT INTO status_log (entry) VALUES ($1)', [isRehearsal]))
        .then(written.open);
    });
    await approve(chat);
    go.open();
    await written.opened;
    expect(await query('SELECT entry FROM status_log')).toEqual([{ entry: 'false' }]);
  });

  it('binds a partitioned table with a composite key, and counts one without a key', async () => {
    await query(`
      CREATE TABLE "Stock's" (shop int, day date, units numeric, PRIMARY KEY (shop, day))
        PARTITION BY LIST (shop);
      CREATE TABLE stock_1 PARTITION OF "Stock's" FOR VALUES IN (1);
      CREATE TABLE keyless (note text);
      INSERT INTO "Stock's" VALUES (1, '2020-01-01', 9007199254740993)`);
    const count = sql(`UPDATE "Stock's" SET units = 0; INSERT INTO keyless VALUES ('a'), ('a')`);
    const chat = await propose(count);
    expect(linesOf(chat.approval.changes)).toEqual([
      'create 2 × keyless []',
      "update 1 × Stock's []",
    ]);
    await query(`UPDATE "Stock's" SET units = units - 1`);
    expect(await approve(chat)).toBe(STALE);
    expect(await approve(await propose(count))).toBe('succeeded');
  });

  const addProducts = (count: number) =>
    query(`INSERT INTO products SELECT 'p' || n, 'Item' FROM generate_series(1, ${count}) n`);

  it('says how many rows it leaves out, and binds those too', async () => {
    await addProducts(2998);
    const chat = await propose(sql(`${SELL_LISTED}; DELETE FROM reviews`));
    const { changes, omittedChanges } = chat.approval;
    expect([changes.length, omittedChanges]).toEqual([50, 2951]);
    expect(changes.map(({ label }) => label)).toContain('Review: 1');
    await query(`UPDATE products SET status = 'reserved' WHERE id = 'p999';
      INSERT INTO products VALUES ('zip', 'Zip')`);
    expect(await approve(chat)).toBe(STALE);
  });

  it('only counts more rows than it can hold', async () => {
    await addProducts(10_000);
    const chat = await propose(sql(SELL_LISTED));
    expect(chat.approval.changes).toEqual([
      { label: '10002 × Product', action: 'update', fields: [], rows: 10_002 },
    ]);
    expect(await approve(chat)).toBe('succeeded');
  });

  it('finds a row of a large table by its key, and counts the others', async () => {
    await query(`INSERT INTO products
      SELECT 'p' || n, repeat('x', 1900) FROM generate_series(1, 17000) n`);
    const chat = await propose(async (tx) => {
      await tx.update(Product, 'lamp', { status: 'sold' });
      await tx.delete(Product, 'p1');
      await tx.query("UPDATE products SET status = 'sold' WHERE name = 'Kettle'");
    });
    expect(linesOf(chat.approval.changes)).toEqual([
      LAMP_SOLD,
      expect.stringMatching(/^delete Product: x/),
      'update 1 × Product []',
    ]);
    expect(await approve(chat)).toBe('succeeded');
  });
});

describe('A rehearsal with the option transactions, and no TypeORM', () => {
  const bench = useBench({
    tools: [change],
    prepare: (database) => withShop(database).then(() => withPg(database)),
  });
  const { query, propose, approve } = helpersFor(bench);

  it('counts the rows, and binds their values', async () => {
    const [first, second] = [await propose(sql(SELL_LAMP)), await propose(sql(SELL_LAMP))];
    expect(linesOf(first.approval.changes)).toEqual(['update 1 × products []']);
    expect([await approve(first), await approve(second)]).toEqual(['succeeded', STALE]);
    expect(await query("SELECT id FROM products WHERE status = 'sold'")).toEqual([{ id: 'lamp' }]);
  });
});
