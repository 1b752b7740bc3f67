import { Cluster } from 'ioredis';
import { freePort } from '../support/local-server.js';
import { createHostDatabase } from '../support/postgres.js';
import { startRedisCluster } from '../support/redis-cluster.js';
import { eventually } from '../support/wait.js';
import { useTwoNodes } from './fixtures/two-nodes.js';

const nodes = useTwoNodes();
let database, three, one;

beforeAll(async () => ([three, one] = await Promise.all([3, 1].map(startRedisCluster))));
afterAll(() => Promise.all([three?.close(), one?.close()]));
beforeEach(async () => (database = await createHostDatabase()));
afterEach(async () => {
  await nodes.stop();
  await database.drop();
});

it('works through the URL of one node, and follows its keys through a resharding and a failover', async () => {
  const two = await nodes.start(database, { redis: three.nodes[0].url });
  const count = (words) => two.logs.filter((line) => line.startsWith(`Redis ${words}`)).length;
  const untilBack = () => eventually(() => expect(count('is back')).toBe(count('is away')));
  await two.expectToWork();

  const keys = await Promise.all<string[]>(three.nodes.map((node) => node.call('KEYS', '*')));
  const at = keys.findIndex((each) => each.length > 0);
  const [from, to] = [three.nodes[at], three.nodes[(at + 1) % 3]];
  let untilDone;
  await three.moveSlot(keys[at][0], from, to, async () => (untilDone = await two.startRun()));
  await untilDone();

  const replica = await three.addReplicaOf(to);
  await to.goAway();
  await eventually(() => expect(count('is away')).toBeGreaterThan(count('is back')));
  await replica.call('CLUSTER', 'FAILOVER', 'TAKEOVER');
  await untilBack();
  await two.expectToWork();
});

it('works on a cluster of one node, which announces no address, and keeps to the key prefix', async () => {
  const [node] = one.nodes;
  const redis = { host: '127.0.0.1', port: node.port, keyPrefix: 'shop:' };
  await (await nodes.start(database, { redis })).expectToWork();
  const keys = await node.call('KEYS', '*');
  expect(new Set(keys.map((key) => key.slice(0, 5)))).toEqual(new Set(['shop:']));
});

it('says what to give instead of a database number, a client or a list of nodes', async () => {
  const [{ url, port }] = one.nodes;
  const refusal = (redis) => nodes.refusal(database, { redis });
  expect(await refusal(`${url}/2`)).toMatch(/redis: .*cluster.*keyPrefix/);
  const list = [{ host: '127.0.0.1', port }];
  for (const redis of [list, { nodes: list }, new Cluster(list, { lazyConnect: true })])
    expect(await refusal(redis)).toMatch(/redis: .*one of its nodes/);
});

it('names an announced address that is out of reach, and takes a translation of it', async () => {
  const [node] = one.nodes;
  const [own, announced] = [{ host: '127.0.0.1', port: node.port }, await freePort()];
  await node.call('CONFIG', 'SET', 'cluster-announce-port', announced);
  try {
    expect(await nodes.refusal(database, { redis: own })).toMatch(`:${announced}. That is`);
    const natMap = { [`127.0.0.1:${announced}`]: own };
    await (await nodes.start(database, { redis: { ...own, natMap } })).expectToWork();
  } finally {
    await node.call('CONFIG', 'SET', 'cluster-announce-port', 0);
  }
});

it('does not start on a cluster that is down', async () => {
  const [node] = one.nodes;
  await node.call('CLUSTER', 'DELSLOTS', 0);
  await eventually(async () => expect(await node.call('CLUSTER', 'INFO')).toContain('state:fail'));
  expect(await nodes.refusal(database, { redis: node.url })).toMatch(/redis: .*cluster is down/);
});
