import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { AgentConfiguration, Proposals } from 'nest-assistant';
import { declaredRoutes } from '../../libs/assistant/src/assistant.module.js';
import { fileOf } from '../releases/releases.js';
import { startHost } from '../support/host.js';
import { connectToHub } from '../support/hub.js';
import { JWT_SECRET } from '../support/person.js';
import { createDatabase } from '../support/postgres.js';
import { adminOf } from './fixtures/admin-person.js';
import { startIssuer } from './fixtures/mcp-issuer.js';
import { closeServers, newKey, register } from './fixtures/mcp-remote.js';
import { clerk, decide, refusal, useOffice } from './fixtures/office.js';

const NO_OPERATOR = { operatorPolicy: undefined };
const OPERATOR = { permissions: ['assistant', 'admin', 'finance'] };
const NEEDS_OPERATOR = {
  status: 403,
  body: { code: 'assistant-forbidden', message: expect.stringContaining('operatorPolicy') },
};

describe('whether a host has tenants', () => {
  const hosts: any[] = [];
  afterEach(async () => {
    for (const host of hosts.splice(0).reverse()) await host.close();
  });

  async function start(options = {}, database?, providers?) {
    hosts.push(await startHost({ options: { ...NO_OPERATOR, ...options }, database, providers }));
    return hosts.at(-1);
  }
  const change = (host) => adminOf(host).killSwitch('helper', false);

  it('has none until any node meets one, and keeps them when their records are gone', async () => {
    const first = await start();
    const second = await start({}, first.database);
    await first.person().newChat();
    expect((await change(second)).status).toBe(200);
    expect((await adminOf(second).read('audit?type=ConversationCreated')).total).toBe(1);

    await first.person({ tenant_id: 'north' }).get('status');
    expect(await change(second)).toMatchObject(NEEDS_OPERATOR);
    await first.database.query('DELETE FROM nhai.audit_events');
    expect(await change(await start({}, first.database))).toMatchObject(NEEDS_OPERATOR);
  });

  it('is not decided by someone who has no access', async () => {
    const host = await start();
    await host.person({ tenant_id: 'north', permissions: [] }).get('status');
    expect((await change(host)).status).toBe(200);
  });

  it('has them from the start with requireTenant', async () => {
    const host = await start({ auth: { jwt: { secret: JWT_SECRET }, requireTenant: true } });
    expect(await change(host)).toMatchObject(NEEDS_OPERATOR);
  });

  it('has them when a node of the previous release serves the first', async () => {
    const first = await start();
    const second = await start({}, first.database);
    await first.person({ tenant_id: 'north' }).newChat();
    await first.database.query('DELETE FROM nhai.tenancy');
    expect(await adminOf(second).send('GET', 'audit')).toMatchObject(NEEDS_OPERATOR);
  });

  it('has them in what 0.1.0 stored, also after retention has emptied the audit', async () => {
    const database = await createDatabase();
    hosts.push({ close: () => database.drop() });
    await database.query(readFileSync(fileOf('0.1.0', 'sql'), 'utf8'));
    await database.query('DELETE FROM nhai.audit_events');
    const host = await start({ workers: false }, database);
    expect(await adminOf(host).send('GET', 'usage')).toMatchObject(NEEDS_OPERATOR);
  });

  it("leaves the organisation's MCP connection to an operator, also one that was begun before", async () => {
    const host = await start({
      mcp: { allowLoopback: true },
      encryptionKeys: [newKey()],
      operatorPolicy: 'staff',
      policies: { staff: ({ claims }) => claims.isStaff === true },
    });
    const issuer = await startIssuer(`${host.baseUrl}/mcp/oauth/callback`);
    hosts.push({ close: () => Promise.all([issuer.close(), closeServers()]) });
    const { id } = await register(host, (await issuer.startResource()).url, { authMode: 'oauth' });
    const begin = async (claims) => {
      const admin = host.person({ permissions: ['assistant', 'admin'], ...claims });
      const { authorizationUrl } = await admin.client.admin.mcpServers.authorize(id);
      const completion = await (
        await fetch(await issuer.consent(authorizationUrl, 'account'))
      ).json();
      return () => admin.post('mcp-connections/complete', completion);
    };
    const completeEarly = await begin({});
    const completeAsOperator = await begin({ isStaff: true, tenant_id: 'north' });
    expect(await completeEarly()).toMatchObject(NEEDS_OPERATOR);
    expect((await completeAsOperator()).body.status).toBe('connected');
  });

  it('does not start with an operatorPolicy that is not defined', async () => {
    await expect(start({ operatorPolicy: 'staff' })).rejects.toThrow(/operatorPolicy: .*"staff"/);
  });

  it("refuses an empty tenant from the host's own authenticator and toActor", async () => {
    const identity = { id: 'ann', tenantId: '', permissions: ['assistant'] };
    @Injectable()
    class Sessions {
      authenticate = () => identity;
    }
    const toActor = () => identity;
    for (const auth of [{ authenticator: Sessions }, { jwt: { secret: JWT_SECRET, toActor } }]) {
      const host = await start({ auth }, undefined, [Sessions]);
      expect((await host.person().get('status')).status).toBe(401);
    }
  });
});

describe('on a host with tenants', () => {
  const office = useOffice('PostgreSQL', {
    options: {
      agents: [clerk('clerk')],
      operatorPolicy: 'finance',
    },
  });
  const routes = declaredRoutes()
    .map(({ route }) => route)
    .filter((route) => / admin\//.test(route));
  const isAboutRecords = (route) =>
    /admin\/(usage|audit|knowledge|agents\/:id\/(feedback|replays|run-tools|schedule-times))/.test(
      route,
    );
  const send = (claims, route) => {
    const [method, path] = route.split(' ');
    const filled = path.slice('admin/'.length).replace(/:\w+/g, 'clerk');
    return adminOf(office.host, claims).send(method, filled, method === 'GET' ? undefined : {});
  };

  beforeAll(async () => {
    for (const tenantId of ['north', 'south']) {
      const invoice = office.invoice({ tenantId });
      await decide(invoice.lead, await invoice.propose(), 'reject');
    }
    await office.settle();
  });

  it.each(routes)('%s is held to the rights of its kind', async (route) => {
    const isChange = !route.startsWith('GET') && !isAboutRecords(route);
    const isRefused = async (claims) => {
      const answer = await send(claims, route);
      if (answer.status === 403) expect(answer).toMatchObject(NEEDS_OPERATOR);
      return answer.status === 403;
    };
    expect(await isRefused({})).toBe(isChange || isAboutRecords(route));
    expect(await isRefused({ tenant_id: 'north' })).toBe(isChange);
    expect((await send({ tenant_id: '' }, route)).status).toBe(401);
    // Nothing is changed here, since the operator's request would be carried out.
    if (!isChange) expect(await isRefused(OPERATOR)).toBe(false);
  });

  it("an operator reads every tenant's audit, with or without a tenant of their own", async () => {
    const tenantsFor = async (claims) =>
      (await adminOf(office.host, claims).read('audit?type=ApprovalRejected')).items
        .map(({ tenantId }) => tenantId)
        .sort();
    expect(await tenantsFor(OPERATOR)).toEqual(['north', 'south']);
    expect(await tenantsFor({ ...OPERATOR, tenant_id: 'north' })).toEqual(['north', 'south']);
    expect(await tenantsFor({ tenant_id: 'north' })).toEqual(['north']);
  });

  it('an operator has to be an administrator too', async () => {
    const { status } = await send({ permissions: ['assistant', 'finance'] }, 'GET admin/audit');
    expect(status).toBe(403);
  });

  it("an operator's replay is hidden from the administrators of the operator's own tenant", async () => {
    const operator = adminOf(office.host, { ...OPERATOR, tenant_id: 'north' });
    const { id } = (await operator.send('POST', 'agents/clerk/replays', {})).body;
    await office.settle();
    expect((await operator.read(`agents/clerk/replays/${id}`)).cases).toHaveLength(2);
    const local = adminOf(office.host, { tenant_id: 'north' });
    expect((await local.send('GET', `agents/clerk/replays/${id}`)).status).toBe(404);
  });

  it('an operator changes the configuration, and only operators learn who did', async () => {
    const operator = adminOf(office.host, { ...OPERATOR, tenant_id: 'north' });
    await operator.send('PUT', 'context', { text: 'Invoices.', expectedVersion: 0 });
    expect(await operator.read('context')).toMatchObject({ version: 1, updatedBy: operator.id });
    for (const claims of [{}, { tenant_id: 'north' }])
      expect(await adminOf(office.host, claims).read('context')).toMatchObject({
        text: 'Invoices.',
        updatedBy: null,
      });
  });

  it("the hub tells nobody without the tenant of a tenant's thread, whatever their role", async () => {
    const invoice = office.invoice({ tenantId: 'north' });
    const { id } = await invoice.lead.client.threads.open(invoice.key('clerk'));
    const own = await connectToHub(invoice.lead);
    const lost = await connectToHub(invoice.lead.withClaims({ ...OPERATOR, tenant_id: undefined }));
    expect(await lost.watch(id)).toEqual({ ok: false });
    const { id: runId } = await invoice.run('clerk', invoice.lead);
    await own.until('AgentWorkChanged', { runId });
    await lost.unwatch(id);
    expect(lost.received).toEqual([]);
  });

  it.each(['', ' '])('the tenant %j is refused wherever an actor comes from', async (tenantId) => {
    const { host } = office;
    const person = host.person({ tenant_id: tenantId });
    const code = 'assistant-unauthenticated';
    expect(await person.get('conversations')).toMatchObject(refusal(401, code));
    await expect(connectToHub(person)).rejects.toThrow(code);
    const actor = { id: 'ann', tenantId, permissions: ['assistant'] };
    await expect(host.app.get(Proposals).list({ actor, channel: 'slack' })).rejects.toMatchObject({
      code,
    });
    await expect(
      host.app.get(AgentConfiguration).setKillSwitch('clerk', true, actor),
    ).rejects.toMatchObject({ code: 'assistant-forbidden' });
  });

  it('a subject with an empty tenant is not open to every tenant', async () => {
    const invoice = office.invoice({ tenantId: '' });
    const person = invoice.join('approver', { tenantId: 'north' });
    await expect(person.client.threads.open(invoice.key('clerk'))).rejects.toMatchObject({
      code: 'assistant-subject-unavailable',
    });
  });
});
