import { generateKeyPairSync } from 'node:crypto';
import { ForbiddenException, HttpException, Injectable } from '@nestjs/common';
import jwt from 'jsonwebtoken';
import { startHost } from '../support/host.js';
import { JWT_SECRET } from '../support/person.js';
import { createHostDatabase } from '../support/postgres.js';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const PUBLIC_PEM = publicKey.export({ type: 'spki', format: 'pem' }).toString();
const CLAIMS = {
  sub: 'someone',
  permissions: ['assistant'],
  exp: Math.floor(Date.now() / 1000) + 3600,
};

let database;
let host;
let lastActor;
beforeAll(async () => (database = await createHostDatabase()));
afterEach(() => host.close());
afterAll(() => database.drop());

async function start(auth, providers: any[] = []) {
  const remember = (actor) => (lastActor = actor).permissions.includes('assistant');
  host = await startHost({
    database,
    providers,
    options: { auth, policies: { 'app.assistant.access': remember } },
  });
}

const statusWith = async (headers) => (await host.person(null).get('status', headers)).status;
const statusFor = (token, headers = {}) =>
  statusWith({ authorization: `Bearer ${token}`, ...headers });
const signed = (claims) => jwt.sign({ ...CLAIMS, ...claims }, JWT_SECRET);

test('the actor comes from the standard claims', async () => {
  await start({ jwt: { secret: JWT_SECRET } });
  await statusFor(
    signed({ name: 'Some One', tenant_id: 7, permissions: 'assistant admin', team: 'blue' }),
  );
  expect(lastActor).toMatchObject({
    id: 'someone',
    name: 'Some One',
    tenantId: '7',
    accountableOwnerId: 'someone',
    permissions: ['assistant', 'admin'],
    claims: { team: 'blue' },
  });
});

test('a token that is expired, unsigned, for someone else or without a usable subject is refused', async () => {
  await start({ jwt: { secret: JWT_SECRET, issuer: 'us', audience: 'app' } });
  const ours = { iss: 'us', aud: 'app' };
  expect(await statusFor(signed(ours))).toBe(200);
  const refused = [
    signed({ ...ours, exp: 1 }),
    signed({ ...ours, iss: 'them' }),
    signed({ ...ours, aud: 'other' }),
    signed({ ...ours, sub: undefined }),
    signed({ ...ours, sub: 'a\u0000b' }),
    signed({ ...ours, tenant_id: { id: 1 } }),
    jwt.sign({ ...CLAIMS, ...ours }, 'another secret'),
    jwt.sign({ ...CLAIMS, ...ours }, null, { algorithm: 'none' }),
    'not.a.token',
  ];
  for (const token of refused) expect(await statusFor(token)).toBe(401);
});

test('a public key verifies its own tokens, and is not taken for a secret', async () => {
  await start({ jwt: { publicKey: PUBLIC_PEM } });
  expect(await statusFor(jwt.sign(CLAIMS, privateKey, { algorithm: 'RS256' }))).toBe(200);
  expect(
    await statusFor(jwt.sign(CLAIMS, PUBLIC_PEM.replace('-----BEGIN', ''), { algorithm: 'HS256' })),
  ).toBe(401);
});

test('a token that never expires is refused, whatever toActor makes of it', async () => {
  const toActor = () => ({ id: 'someone', permissions: ['assistant'] });
  await start({ jwt: { secret: JWT_SECRET, toActor } });
  expect(await statusFor(jwt.sign({ sub: 'someone' }, JWT_SECRET))).toBe(401);
  expect(await statusFor(signed({}))).toBe(200);
});

test('the log says once for each cause why tokens are refused, and quotes none', async () => {
  await start({ jwt: { secret: JWT_SECRET, issuer: 'us', audience: 'app' } });
  const ours = { iss: 'us', aud: 'app', name: 'marker' };
  const [header] = signed(ours).split('.');
  const causes = {
    'no "sub"': signed({ ...ours, sub: undefined }),
    'no "exp"': jwt.sign({ ...ours, sub: 'marker' }, JWT_SECRET),
    expired: signed({ ...ours, exp: 1 }),
    'auth.jwt.issuer': signed({ ...ours, iss: 'marker' }),
    'auth.jwt.audience': signed({ ...ours, aud: 'marker' }),
    '"tenant_id"': signed({ ...ours, tenant_id: '' }),
    signature: jwt.sign({ ...CLAIMS, ...ours }, 'another secret'),
    'well-formed': `${header}.${Buffer.from('marker').toString('base64url')}.x`,
  };
  await statusWith({});
  for (const token of [...Object.values(causes), ...Object.values(causes)])
    expect(await statusFor(token)).toBe(401);

  expect(host.logs.filter((line) => line.includes('refused'))).toEqual(
    Object.keys(causes).map((cause) => expect.stringContaining(cause)),
  );
  expect(host.logs.join()).not.toMatch(/marker|eyJ/);
});

test('toActor maps claims of another shape, and may refuse', async () => {
  const toActor = ({ uid }) =>
    uid && { id: uid, permissions: ['assistant'], accountableOwnerId: 'manager' };
  await start({ jwt: { secret: JWT_SECRET, toActor } });
  expect(await statusFor(signed({ uid: 'mapped' }))).toBe(200);
  expect(lastActor).toMatchObject({
    id: 'mapped',
    accountableOwnerId: 'manager',
    claims: { uid: 'mapped' },
  });
  expect(await statusFor(signed({}))).toBe(401);
});

test("the active division is one of the actor's own", async () => {
  await start({ jwt: { secret: JWT_SECRET } });
  const token = signed({ divisions: ['east', 'west'] });
  expect(await statusFor(token, { 'X-NH-ActiveDivisionId': 'west' })).toBe(200);
  expect(lastActor.divisionId).toBe('west');
  expect(await statusFor(token, { 'X-NH-ActiveDivisionId': 'south' })).toBe(403);
});

test('requireTenant refuses an actor without one', async () => {
  await start({ jwt: { secret: JWT_SECRET }, requireTenant: true });
  expect([await statusFor(signed({})), await statusFor(signed({ tenant_id: 'north' }))]).toEqual([
    403, 200,
  ]);
});

test('requireTenant leaves the administration to those who alone can change it', async () => {
  await start({ jwt: { secret: JWT_SECRET }, requireTenant: true });
  const admin = host.person({ permissions: ['assistant', 'admin'] });
  expect((await admin.post('admin/agents/helper/kill-switch', { engaged: false })).status).toBe(
    200,
  );
  expect((await admin.get('conversations')).status).toBe(403);
  expect((await host.person().get('admin/agents')).status).toBe(403);
});

test("an authenticator signs people in by the host's own sessions", async () => {
  @Injectable()
  class Sessions {
    byCookie = { 'session=valid': 'visitor' };
  }
  @Injectable()
  class SessionAuthenticator {
    constructor(private readonly sessions: Sessions) {}
    authenticate({ headers: { cookie } }) {
      if (cookie === 'session=blocked') throw new ForbiddenException();
      if (cookie === 'session=broken') throw new TypeError('A bug.');
      if (cookie === 'session=busy') throw new HttpException('Slow down.', 429);
      if (cookie === 'session=away') throw new HttpException('Away.', 503);
      const id = this.sessions.byCookie[cookie];
      return id && { id, permissions: ['assistant'] };
    }
  }
  await start({ authenticator: SessionAuthenticator }, [Sessions, SessionAuthenticator]);
  const statuses = await Promise.all(
    ['valid', 'unknown', 'blocked', 'broken', 'busy', 'away'].map((session) =>
      statusWith({ cookie: `session=${session}` }),
    ),
  );
  expect(statuses).toEqual([200, 401, 403, 401, 503, 503]);
});
