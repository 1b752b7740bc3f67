import { McpHealthIndicator } from 'nest-assistant';
import { eventually, gate } from '../support/wait.js';
import { adminOf } from './fixtures/admin-person.js';
import { CONFIGURED_CLIENT, startIssuer } from './fixtures/mcp-issuer.js';
import { chatWith, closeServers, newKey, register, startRemote } from './fixtures/mcp-remote.js';
import { clerk, useOffice } from './fixtures/office.js';

const NO_FLOW = { status: 404, code: 'assistant-mcp-flow-not-found' };
const UNAUTHORIZED = 'assistant-mcp-unauthorized';
const HOUR_MS = 3_600_000;

const office = useOffice('PostgreSQL', {
  options: {
    agents: [
      clerk('clerk', { delegateFromInitiator: true }),
      clerk('stand-in', { accountability: { kind: 'responsible-person' } }),
    ],
    agentPolicies: [{ name: 'finance', description: 'Finance' }],
    mcp: { allowLoopback: true, allowedOrigins: ['https://app.example.com'] },
    encryptionKeys: [newKey()],
  },
});

let host, issuer, remote, server, root, ann;

/** The office's model follows one script for all chats. */
function steered(node) {
  const { replies } = office.scriptFor('chat');
  return Object.assign(node, {
    replyWith: (reply) => replies.splice(0, Infinity, ...Array(10).fill(reply)),
  });
}

async function returnFrom(started, account?) {
  return fetch(await issuer.consent((await started).authorizationUrl, account), {
    redirect: 'manual',
  });
}

const completionOf = async (started, account): Promise<any> =>
  (await returnFrom(started, account)).json();

const connectAs = async (person, account) =>
  person.client.mcpConnections.complete(
    await completionOf(person.client.mcpConnections.authorize(server.id), account),
  );

const connectOrganisation = async () =>
  root.client.mcpConnections.complete(
    await completionOf(server.api.authorize(server.id), 'organisation'),
  );

/** The account that the server took a call of `person` for, or the code of the failure. */
async function accountOf(person) {
  const { result } = await chatWith(host, person, server, server.step());
  return result.code ?? /of (.*)\./.exec(result.data.text)![1];
}

const statusOf = async (person) => (await person.client.mcpConnections.list())[0].status;
const health = async (options?) =>
  (await host.app.get(McpHealthIndicator).isHealthy('mcp', options)).mcp.status;
const expireAll = () => host.database.query('UPDATE nhai.mcp_connections SET expires_at = now()');

beforeAll(async () => {
  host = steered(office.host);
  issuer = await startIssuer(`${host.baseUrl}/mcp/oauth/callback`);
  root = host.person({ sub: 'root', permissions: ['assistant', 'admin'] });
});
afterAll(() => issuer.close());
beforeEach(async () => {
  Object.assign(issuer, { isDown: false, refreshes: 0, beforeToken: async () => undefined });
  ann = office.person();
  remote = await issuer.startResource();
  server = await register(host, remote.url, { authMode: 'oauth' });
  await connectOrganisation();
  await server.enable();
});
afterEach(async () => {
  await server.api.delete(server.id);
  await closeServers();
});

describe('a connection', () => {
  it("is the person's own if they have one, and else the organisation's", async () => {
    expect(await statusOf(ann)).toBe('not-connected');
    expect(await accountOf(ann)).toBe('organisation');
    expect(await connectAs(ann, 'ann')).toMatchObject({
      status: 'connected',
      allowBackgroundUse: false,
      scope: 'read',
    });
    const namesake = office.person({ sub: ann.id, tenantId: 'other' });
    expect([await accountOf(ann), await accountOf(namesake)]).toEqual(['ann', 'organisation']);
    const sessions = remote.sent('tools/call').map(({ headers }) => headers['mcp-session-id']);
    expect(sessions[1]).not.toBe(sessions[0]);
    expect(sessions[2]).toBe(sessions[0]);
    expect(remote.tokens[1].clientId).toBe(remote.tokens[0].clientId);

    const dump = await host.database.query("SELECT schema_to_xml('nhai', true, true, '')::text");
    for (const { jti } of remote.tokens)
      expect(JSON.stringify([dump, host.logs])).not.toContain(jti);
  });

  it('can be held to people or to the organisation', async () => {
    await connectAs(ann, 'ann');
    await server.save({ oauthConnections: 'person' });
    expect([await accountOf(ann), await accountOf(office.person())]).toEqual(['ann', UNAUTHORIZED]);
    await server.setTool('lookup', { effect: 'mutation' });
    expect(await accountOf(office.person())).toBe(UNAUTHORIZED);
    expect((await server.read()).failure).toBeNull();

    await server.setTool('lookup', {});
    await server.save({ oauthConnections: 'organisation' });
    expect(await accountOf(ann)).toBe('organisation');
    expect(await office.person().client.mcpConnections.list()).toEqual([]);
    await expect(ann.client.mcpConnections.authorize(server.id)).rejects.toMatchObject({
      status: 404,
    });
  });

  it('of a person serves a run only once they allow that', async () => {
    const admin = adminOf(host);
    await admin.save(await admin.agent('clerk'), { mcpServerIds: [server.id] });
    await server.save({ oauthConnections: 'person' });
    const invoice = office.invoice();
    await connectAs(invoice.member, 'member');
    for (const [allowBackgroundUse, code] of [
      [false, UNAUTHORIZED],
      [true, 'ok'],
    ]) {
      await invoice.member.client.mcpConnections.save(server.id, { allowBackgroundUse });
      invoice.script(server.step());
      await invoice.run();
      expect(invoice.codes()).toEqual([code]);
    }
    expect(remote.tokens.map(({ accountId }) => accountId)).toEqual(['member']);
  });

  it("of someone who answers for an agent serves another's turn only once they allow that", async () => {
    const admin = adminOf(host);
    await admin.save(await admin.agent('stand-in'), { mcpServerIds: [server.id] });
    await server.save({ oauthConnections: 'person', requiredPolicy: 'finance' });
    const boss = office.person({ rights: ['finance'] });
    const invoice = office.invoice({ responsibleActorId: boss.id });
    await connectAs(boss, 'boss');
    const { id: thread } = await invoice.member.client.threads.open(invoice.key('stand-in'));
    for (const [allowBackgroundUse, code] of [
      [false, UNAUTHORIZED],
      [true, 'ok'],
    ]) {
      await boss.client.mcpConnections.save(server.id, { allowBackgroundUse });
      invoice.script(server.step());
      await invoice.member.send(thread);
      expect(invoice.codes()).toEqual([code]);
    }
  });

  it('is kept when one call alone is refused with a fresh token', async () => {
    const { intercept } = remote;
    remote.intercept = (request, response, message) =>
      message.method === 'tools/call'
        ? response.writeHead(401).end()
        : intercept(request, response, message);
    expect(await accountOf(ann)).toBe(UNAUTHORIZED);
    remote.intercept = intercept;
    expect(await accountOf(ann)).toBe('organisation');
  });

  it('works with a client that was registered by hand', async () => {
    await server.save({ oauthClientId: CONFIGURED_CLIENT.client_id, secret: 'a-wrong-secret' });
    await expect(connectOrganisation()).rejects.toMatchObject({
      status: 502,
      message: expect.stringContaining('invalid_client'),
    });
    await server.save({ secret: CONFIGURED_CLIENT.client_secret });
    await connectOrganisation();
    await expireAll();
    expect([await accountOf(ann), remote.tokens[0].clientId, issuer.refreshes]).toEqual([
      'organisation',
      'configured',
      1,
    ]);
  });

  it('is revoked here and at the issuer', async () => {
    await connectAs(ann, 'ann');
    await accountOf(ann);
    await ann.client.mcpConnections.revoke(server.id);
    expect(await issuer.provider.Grant.find(remote.tokens[0].grantId)).toBeUndefined();
    issuer.isDown = true;
    await server.api.revoke(server.id);
    expect([(await server.api.connection(server.id)).status, await accountOf(ann)]).toEqual([
      'not-connected',
      UNAUTHORIZED,
    ]);
    const { items } = await adminOf(host).read(`audit?actorId=${ann.id}&type=McpConnectionRevoked`);
    expect(items).toMatchObject([{ serverId: server.id, holder: 'person' }]);
  });

  it('goes when the origin changes, and so does a flow under way', async () => {
    await connectAs(ann, 'ann');
    const completion = await completionOf(server.api.authorize(server.id), 'organisation');
    await server.save({ url: (await startRemote()).url });
    await expect(root.client.mcpConnections.complete(completion)).rejects.toMatchObject(NO_FLOW);
    expect([await statusOf(ann), (await server.api.connection(server.id)).status]).toEqual([
      'not-connected',
      'not-connected',
    ]);
  });

  it('asks for the scope that the server has since wanted', async () => {
    remote.neededScope = 'write';
    expect(await accountOf(ann)).toBe(UNAUTHORIZED);
    expect(await server.api.connection(server.id)).toMatchObject({
      status: 'connected',
      missingScope: 'write',
    });
    expect(await connectOrganisation()).toMatchObject({ scope: 'read write', missingScope: null });
    expect(await accountOf(ann)).toBe('organisation');
  });
});

describe('a flow', () => {
  it('is completed once, by whoever began it, with the code that the browser got', async () => {
    const back = await issuer.consent(
      (await ann.client.mcpConnections.authorize(server.id)).authorizationUrl,
      'ann',
    );
    const completion: any = await (await fetch(back)).json();
    expect((await fetch(back)).status).toBe(404);
    const attempts = [
      [office.person(), completion],
      [host.person({ sub: ann.id, tenant_id: 'other' }), completion],
      [ann, { ...completion, completionCode: 'guessed' }],
    ];
    for (const [person, given] of attempts)
      await expect(person.client.mcpConnections.complete(given)).rejects.toMatchObject(NO_FLOW);
    await ann.client.mcpConnections.complete(completion);
    await expect(ann.client.mcpConnections.complete(completion)).rejects.toMatchObject(NO_FLOW);
  });

  it('for the organisation needs someone who is still an administrator', async () => {
    const completion = await completionOf(server.api.authorize(server.id), 'intruder');
    await expect(
      host.person({ sub: 'root' }).client.mcpConnections.complete(completion),
    ).rejects.toMatchObject({ status: 403 });
  });

  it("returns to the application's own pages only, with the outcome in the fragment", async () => {
    const authorize = (returnUrl) => ann.client.mcpConnections.authorize(server.id, { returnUrl });
    for (const foreign of [
      'https://evil.example.com/',
      '//evil.example.com',
      'javascript:alert(1)',
    ])
      await expect(authorize(foreign)).rejects.toMatchObject({
        errors: { returnUrl: ['not-allowed'] },
      });
    const denied = await returnFrom(authorize('https://app.example.com/done'));
    expect(denied.headers.get('location')).toMatch(
      /^https:\/\/app\.example\.com\/done#flowId=.*&error=access_denied$/,
    );
    const given = new URL(
      (await returnFrom(authorize('/settings?tab=mcp'), 'ann')).headers.get('location')!,
    );
    expect(given.href).toContain(`${host.origin}/settings?tab=mcp#`);
    const completion = Object.fromEntries(new URLSearchParams(given.hash.slice(1)));
    expect(await ann.client.mcpConnections.complete(completion)).toMatchObject({
      status: 'connected',
    });
  });

  it('refuses a code that names another issuer', async () => {
    const back = new URL(
      await issuer.consent(
        (await ann.client.mcpConnections.authorize(server.id)).authorizationUrl,
        'ann',
      ),
    );
    back.searchParams.set('iss', 'https://other.example.com');
    await expect(
      ann.client.mcpConnections.complete(await (await fetch(back)).json()),
    ).rejects.toMatchObject({ code: UNAUTHORIZED });
  });

  it('passes the outbound guard at an address from metadata', async () => {
    const challenge = `Bearer resource_metadata="${remote.origin.replace('http://', 'http://user@')}/metadata"`;
    remote.intercept = (_request, response) =>
      response.writeHead(401, { 'www-authenticate': challenge }).end();
    await expect(server.api.authorize(server.id)).rejects.toMatchObject({
      status: 400,
      code: 'assistant-mcp-host-blocked',
    });
  });
});

describe('a refresh', () => {
  it('is made by one of two nodes, and every call gets its token', async () => {
    const other = await office.startNode();
    try {
      const [reached, released] = [gate(), gate()];
      issuer.beforeToken = () => (reached.open(), released.opened);
      await expireAll();
      const { replies } = office.scriptFor('chat');
      replies.splice(
        0,
        Infinity,
        ...Array(8).fill(({ results }) => (results.length ? 'Done.' : server.step())),
      );
      const turns = await Promise.all(
        [host, other, host, other].map(async (node) =>
          ann.on(node).start(await ann.newChat(server.agentId)),
        ),
      );
      await reached.opened;
      await eventually(() =>
        expect(turns.flatMap((turn) => turn.all('tool.started'))).toHaveLength(4),
      );
      released.open();
      for (const turn of turns)
        expect((await turn.ended()).all('tool.completed')).toMatchObject([{ status: 'succeeded' }]);
      expect(issuer.refreshes).toBe(1);
      await expireAll();
      expect([await accountOf(ann), issuer.refreshes]).toEqual(['organisation', 2]);
    } finally {
      await other.close();
    }
  });

  it('follows a refusal of the access token, and takes over from a node that died', async () => {
    await accountOf(ann);
    await remote.tokens[0].destroy();
    await host.database.query(
      "UPDATE nhai.mcp_connections SET refresh_ends_at = now() + interval '0.3 seconds'",
    );
    expect([await accountOf(ann), issuer.refreshes]).toEqual(['organisation', 1]);
  });

  it('that cannot reach the issuer loses nothing', async () => {
    await expireAll();
    issuer.isDown = true;
    expect(await accountOf(ann)).toBe('ai-tool-failed');
    issuer.isDown = false;
    expect(await accountOf(ann)).toBe('organisation');
  });

  it("that is refused asks for a new authorization, and does not fall back on the organisation's", async () => {
    await connectAs(ann, 'ann');
    await accountOf(ann);
    await (await issuer.provider.Grant.find(remote.tokens[0].grantId)).destroy();
    await expireAll();
    expect([await accountOf(ann), await accountOf(ann), await statusOf(ann)]).toEqual([
      UNAUTHORIZED,
      UNAUTHORIZED,
      'needs-authorization',
    ]);
    expect([await health(), await health({ personalConnections: false })]).toEqual(['down', 'up']);
    await connectAs(ann, 'ann');
    expect([await accountOf(ann), await health()]).toEqual(['ann', 'up']);
  });
});

it('a way back that is used or has expired is a page for a browser, and JSON for a program', async () => {
  const begin = async () => {
    const started = await ann.client.mcpConnections.authorize(server.id, { returnUrl: '/mine' });
    return issuer.consent(started.authorizationUrl, 'ann');
  };
  const open = (url, accept) =>
    fetch(`${url}&returnUrl=https://stranger.test/`, {
      redirect: 'manual',
      headers: { accept, 'accept-language': 'nl-BE' },
    });
  const asBrowser = 'text/html,application/xhtml+xml,*/*;q=0.8';
  async function expectRefused(url) {
    const page = await open(url, asBrowser);
    expect([page.status, page.headers.get('content-type')]).toEqual([
      404,
      'text/html; charset=utf-8',
    ]);
    const html = await page.text();
    expect(html).toMatch(/lang="nl"[^]*verlopen of al gebruikt[^]*<a href="\/">/);
    expect(html).not.toContain('stranger');
    for (const accept of ['application/json', '*/*'])
      expect(await (await open(url, accept)).json()).toMatchObject({ code: NO_FLOW.code });
  }

  const used = await begin();
  expect((await open(used, asBrowser)).status).toBe(303);
  await expectRefused(used);
  const late = await begin();
  await host.clock.advance(HOUR_MS);
  await expectRefused(late);
});

it('a flow that is left for an hour has expired', async () => {
  const completion = await completionOf(ann.client.mcpConnections.authorize(server.id), 'ann');
  await host.clock.advance(HOUR_MS);
  await expect(ann.client.mcpConnections.complete(completion)).rejects.toMatchObject(NO_FLOW);
});
