import { randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import pg from 'pg';
import { declaredRoutes } from '../../libs/assistant/src/assistant.module.js';
import { nested } from '../support/nested.js';
import { signed } from '../support/webhook.js';
import { startDatabaseProxy } from './fixtures/chat-database-proxy.js';
import { refusal } from './fixtures/chat-turns.js';
import { MCP_HEADERS, type RouteCase, routeCases } from './fixtures/route-cases.js';
import { TENANT, useRouteObjects, WEBHOOK_SECRET } from './fixtures/route-objects.js';

const TABLE: any = Object.fromEntries(declaredRoutes().map((each) => [each.route, each]));
const UNAUTHENTICATED = refusal(401, 'assistant-unauthenticated');
const FORBIDDEN = refusal(403, 'assistant-forbidden');
const TOO_LARGE = refusal(413, 'assistant-payload-too-large');
const UNAVAILABLE = refusal(503, 'assistant-storage-unavailable');

const UNDECODABLE = '%E0%A4%A';
const MALFORMED_IDS = ["1'--%00".padEnd(5000, 'x'), UNDECODABLE, '__proto__'];
const WRONG_VALUES = ['1e308', `{"toString":${nested(10_000)}}`, nested(10_000)];
const OVER_100_KB = `{"a":"${' '.repeat(102_400)}"}`;
const INFLATES_TO_9_MB = gzipSync(`{"a":"${' '.repeat(9_000_000)}"}`);

/** These need only the node's memory, or the application's own data. Of MCP, it is the list of tools. */
const WITHOUT_DATABASE = [
  'GET status',
  'GET agents',
  'GET subject-types',
  'GET subjects/:type/search',
  'ALL mcp',
  'GET admin/choices',
  'GET admin/run-catalog',
];

/** Tables that empty themselves, or are rearranged, in the background. Whatever enters them leaves a record elsewhere. */
const IN_TRANSIT = [
  'outbox',
  'signal_attachments',
  'knowledge_changes',
  'knowledge_segments',
  'knowledge_postings',
];

const CREATES_BY_PARAMETER = 'PUT admin/agents/:id/consultations/:subjectType';
const SAVES_DOCUMENT = 'PUT admin/knowledge/:collection/:id';
const TAKE_LARGE_BODIES = ['POST ag-ui/:agentId', 'POST ai-sdk/:agentId', SAVES_DOCUMENT];

let database: pg.Client, proxy, cutOff, turnedOff;

// Hooks run in the order of their declaration, and the office drops the database.
afterAll(async () => {
  proxy.comeBack();
  await Promise.all([database.end(), cutOff.close(), turnedOff.close()]);
  await proxy.close();
});

const make = useRouteObjects();
const { office } = make;
const CASES = routeCases(make);

beforeAll(async () => {
  database = new pg.Client(office.host.database.url);
  await database.connect();
  proxy = await startDatabaseProxy(office.host.database.url);
  cutOff = await office.startNode({ storage: { url: proxy.url } });
  turnedOff = await office.startNode({ enabled: false });
  await cutOff.drain();
  proxy.goAway();
});

async function send(route, { by, params = [], query, body, headers }: RouteCase) {
  const [method, pattern] = route.replace('ALL', 'POST').split(' ');
  const values = [...params];
  const path = pattern.replace(/:\w+/g, () => values.shift());
  const search = query ? `?${new URLSearchParams({ ...query })}` : '';
  const sender = route === 'ALL mcp' ? by.mcpClient : by;
  const { status, body: answer } = await sender.request(method, path + search, body, headers);
  return { status, body: answer };
}

/** Everything that is stored, and how often tools and the model have been called. */
async function state() {
  const { rows } = await database.query(
    `
    SELECT tablename, query_to_xml(format(
      'SELECT count(*), sum(hashtext(t::text)) FROM nhai.%I t', tablename), true, true, '') AS rows
    FROM pg_tables WHERE schemaname = 'nhai' AND tablename <> ALL($1) ORDER BY 1`,
    [IN_TRANSIT],
  );
  const toolCalls = [...office.invoices.values()].flatMap(({ calls }) => calls).length;
  return { rows, toolCalls, modelCalls: office.host.model.requests.length };
}

function strangersTo({ id }, route) {
  const as = (claims) => office.host.person({ permissions: ['assistant', 'admin'], ...claims });
  const elsewhere = { 'the same id in another tenant': as({ sub: id, tenant_id: 'south' }) };
  if (route.includes(' admin/')) return elsewhere;
  return {
    ...elsewhere,
    'the same id without a tenant': as({ sub: id }),
    'a colleague who administers': as({ tenant_id: TENANT }),
  };
}

it('the route table and the cases name the same routes', () => {
  expect([...new Set(CASES.map(({ route }) => route))].sort()).toEqual(Object.keys(TABLE).sort());
});

it("a proposal cannot be decided through someone else's own chat", async () => {
  const { turn } = await make.chat(make.credit);
  const colleague = make.person();
  expect(await colleague.decide(await colleague.newChat(), turn.approval, 'approve')).toMatchObject(
    refusal(404, 'assistant-approval-not-found'),
  );
});

it("the application's own limit on requests keeps its status and its header", async () => {
  const answer = await make.person().get('status', { 'x-too-often': 'yes' });
  expect(answer).toMatchObject(refusal(429, 'assistant-request-refused'));
  expect(answer.headers.get('retry-after')).toBe('30');
});

describe('what is not a plain JSON route', () => {
  const callOver = (by, input, meta = '{}') =>
    by.mcpClient.post(
      'mcp',
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"invoices.get","arguments":${input},"_meta":${meta}}}`,
      MCP_HEADERS,
    );
  const runWith = (fields) =>
    make
      .person()
      .post(
        'ag-ui/helper',
        `{"threadId":"t","runId":"r","messages":[{"id":"m","role":"user","content":"Hi."}],${fields}}`,
      );
  const tooLarge = (cause) => ({ status: 413, body: { message: expect.stringContaining(cause) } });

  it('MCP refuses deep nesting anywhere in a message', async () => {
    const deep = `{"a":${nested(40_000)}}`;
    expect(await callOver(make.person(), deep)).toMatchObject(tooLarge('1000 levels'));
    expect(await callOver(make.person(), '{}', deep)).toMatchObject(tooLarge('1000 levels'));
  });

  it('MCP says in its own terms that PostgreSQL is away', async () => {
    const { body } = await callOver(make.person().on(cutOff), '{}');
    expect(body).toMatch(/"error":.*assistant-storage-unavailable/);
  });

  it('AG-UI refuses too many values, and does not count what is in a string', async () => {
    const many = `[${'{},'.repeat(150_000)}0]`;
    for (const state of [many, nested(250_000)])
      expect(await runWith(`"state":${state}`)).toMatchObject(tooLarge('200000 values'));
    expect((await runWith(`"state":"\\"${many}"`)).status).toBe(200);
  });

  it('a webhook refuses deep nesting', async () => {
    const body = nested(101);
    const sender = office.host.person(null);
    expect(await sender.post('triggers/edi', body, signed(body, WEBHOOK_SECRET))).toMatchObject({
      status: 400,
      body: { message: expect.stringContaining('100 levels') },
    });
  });
});

describe.each(CASES)('$name', ({ route, arrange }) => {
  const { isAnonymous, body: input, bodyType, answers } = TABLE[route];
  // An upload has other limits and shapes, which uploads.e2e-spec.ts tries.
  const takesBody = input && !bodyType;
  let request: RouteCase, untouched;
  const sendWith = (change: Partial<RouteCase>) => send(route, { ...request, ...change });

  beforeAll(async () => {
    request = await arrange();
    await office.settle();
    untouched = await state();
  });

  if (isAnonymous) {
    it('refuses a request that does not prove itself', async () => {
      expect.hasAssertions();
      for (const [change, status] of request.forged!)
        expect(await sendWith(change)).toMatchObject({ status });
    });
  } else {
    it('refuses anyone without a token, access or role, and gives strangers nothing', async () => {
      const { by, tooLow = [], hidden, secret, isOwn, params, query, body } = request;
      const headers = { authorization: `Bearer ${by.token}x` };
      expect(await sendWith({ by: office.host.person(null) })).toMatchObject(UNAUTHENTICATED);
      expect(await sendWith({ headers })).toMatchObject(UNAUTHENTICATED);
      const former = by.withClaims({ permissions: ['admin', 'finance'] });
      expect(await sendWith({ by: former })).toMatchObject(FORBIDDEN);
      for (const person of tooLow) {
        const answer = await sendWith({ by: person });
        // A route that takes a list refuses each item by itself.
        const isList = Array.isArray(answer.body);
        expect(answer).toMatchObject(isList ? { body: [{ ok: false }] } : { status: 403 });
      }

      if (!hidden && !secret && !isOwn) return;
      const id = randomUUID();
      const aboutNothing = JSON.parse(
        JSON.stringify({ params, query, body }).replaceAll(hidden ?? id, id),
      );
      for (const [who, stranger] of Object.entries(strangersTo(by, route))) {
        const told = async (change = {}) =>
          `${who}: ${JSON.stringify(await sendWith({ ...change, by: stranger }))}`;
        const answer = await told();
        if (secret) expect(answer).not.toContain(secret);
        if (hidden) expect(answer).toBe((await told(aboutNothing)).replaceAll(id, hidden));
      }
    });
  }

  if (route.includes(':')) {
    it('does not find a malformed id', async () => {
      const given = request.params!;
      for (const params of MALFORMED_IDS.flatMap((id) =>
        given.map((_, at) => given.with(at, id)),
      )) {
        // A document may have nearly any id.
        if (route === SAVES_DOCUMENT && params[1] === '__proto__') continue;
        // The AI SDK's client names its chats itself.
        if (route.includes(':chatId') && params[0] === given[0] && params[1] !== UNDECODABLE)
          continue;
        const { status, body } = await sendWith({ params });
        // What a route would create is a field like any other.
        if (route === CREATES_BY_PARAMETER && status === 400)
          expect(body.errors).toHaveProperty('subjectType');
        else if (route === SAVES_DOCUMENT && status === 400)
          expect(body.errors).toHaveProperty('id');
        else expect(`${status} ${body.code}`).toMatch(/^404 .*(?<!route)-not-found$/);
      }
    });
  }

  if (takesBody) {
    it('refuses a body past the limit, also a compressed one', async () => {
      const headers = { ...request.headers, 'content-encoding': 'gzip' };
      expect(await sendWith({ body: INFLATES_TO_9_MB, headers })).toMatchObject(TOO_LARGE);
      if (!TAKE_LARGE_BODIES.includes(route))
        expect(await sendWith({ body: OVER_100_KB })).toMatchObject(TOO_LARGE);
    });
  }

  if (takesBody && !isAnonymous) {
    it('refuses a body of the wrong shape, however deep', async () => {
      const fields = Object.keys(request.body).slice(0, 4);
      const filled = WRONG_VALUES.map((value) => `{${fields.map((name) => `"${name}":${value}`)}}`);
      for (const body of ['{', '[]', ...filled])
        expect((await sendWith({ body })).status).toBe(
          route === 'ALL mcp' && body.length > 10_000 ? 413 : 400,
        );
    });
  }

  it('is gone when the assistant is turned off', async () => {
    expect(await sendWith({ by: request.by.on(turnedOff) })).toMatchObject(
      route === 'GET status'
        ? { status: 200, body: { enabled: false, agents: [] } }
        : refusal(404, 'assistant-route-not-found'),
    );
  });

  it('says so when PostgreSQL is away', async () => {
    expect(await sendWith({ by: request.by.on(cutOff) })).toMatchObject(
      WITHOUT_DATABASE.includes(route) ? { status: 200 } : UNAVAILABLE,
    );
  });

  it('has changed nothing for any of these, and serves the right person', async () => {
    expect(await state()).toEqual(untouched);

    const { status, body } = await send(route, request);
    const text = JSON.stringify(body);
    expect(`${status} ${text}`).toMatch(new RegExp(`^(${Object.keys(answers).join('|')}) `));
    expect(text).not.toContain('"ok":false');
    expect(text).toContain(request.secret ?? '');
    if (request.by.id !== 'root') expect(text).not.toContain('"root"');
  });
});
