import { createHmac } from 'node:crypto';
import { AssistantClient } from '../index.js';

function clientAnswering(answer = {}, status = 200) {
  const requests = [];
  const client = new AssistantClient({
    baseUrl: '/api',
    fetch: async (url, init) => {
      requests.push({ url, ...init });
      return Response.json(answer, { status });
    },
  });
  return { client, requests };
}

const key = { agentId: 'a', subjectType: 'project', subjectId: 'p/1' };
const seen = { approvalId: 'x', proposalHash: 'h', status: 'pending' };

it.each<[string, (client: any) => Promise<unknown>, object | undefined]>([
  [
    'GET threads?agentId=a&subjectType=project&subjectId=p%2F1',
    ({ threads }) => threads.find(key),
    undefined,
  ],
  ['POST threads/open', ({ threads }) => threads.open(key), key],
  ['POST threads/start', ({ threads }) => threads.start(key), key],
  ['GET threads/t/runs?page=2', ({ threads }) => threads.runs('t', { page: 2 }), undefined],
  ['GET threads/t/proposals', ({ threads }) => threads.proposals('t'), undefined],
  ['GET threads/t/memory', ({ threads }) => threads.memory('t'), undefined],
  ['POST runs/r/cancel', ({ runs }) => runs.cancel('r'), undefined],
  ['POST runs/r/retry', ({ runs }) => runs.retry('r', { mode: 'resume' }), { mode: 'resume' }],
  [
    'GET approvals/inbox?agentId=a',
    ({ approvals }) => approvals.inbox({ agentId: 'a' }),
    undefined,
  ],
  ['GET approvals/x', ({ approvals }) => approvals.get('x'), undefined],
  [
    'POST approvals/x/decisions',
    ({ approvals }) => approvals.decide(seen, { decision: 'approve' }),
    { decision: 'approve', expectedProposalHash: 'h' },
  ],
  [
    'POST approvals/decisions',
    ({ approvals }) => approvals.decideMany([seen], { decision: 'reject' }),
    { decision: 'reject', items: [{ approvalId: 'x', expectedProposalHash: 'h' }] },
  ],
  [
    'POST approvals/x/resolve',
    ({ approvals }) => approvals.resolve('x', { action: 'mark-resolved' }),
    { action: 'mark-resolved' },
  ],
  ['GET subject-types', ({ subjects }) => subjects.types(), undefined],
  ['GET subjects/p/search?query=a%26b', ({ subjects }) => subjects.search('p', 'a&b'), undefined],
  [
    'GET subjects/nh-system/division%3Aa%2Fb/work',
    ({ subjects }) => subjects.work('nh-system', 'division:a/b'),
    undefined,
  ],
  [
    'POST subjects/p/summary',
    ({ subjects }) => subjects.summarize('p', ['1']),
    { subjectIds: ['1'] },
  ],
])('%s', async (route, call, body) => {
  const { client, requests } = clientAnswering();
  await call(client);
  const [sent] = requests;
  expect(`${sent.method} ${sent.url}`).toBe(route.replace(' ', ' /api/'));
  expect(sent.body && JSON.parse(sent.body)).toEqual(body);
});

it('signs the very bytes of a webhook that it sends', async () => {
  const { client, requests } = clientAnswering();
  await client.triggers.deliver('ci', {
    secret: 'sécret',
    body: { title: '🚀' },
    deliveryId: 'd1',
  });
  const [{ url, headers, body }] = requests;
  const hmac = createHmac('sha256', 'sécret').update(`${headers['X-NH-Timestamp']}.d1.${body}`);
  expect([url, body]).toEqual(['/api/triggers/ci', '{"title":"🚀"}']);
  expect(headers).toMatchObject({
    'X-NH-Delivery': 'd1',
    'X-NH-Signature': `sha256=${hmac.digest('hex')}`,
  });
});

it.each([
  [{ outcome: 'coalesced', reasonCode: null }, 'queued'],
  [{ outcome: 'rejected', reasonCode: 'assistant-budget-exhausted' }, 'failed'],
])('gives the receipt of a busy thread, and no events: %j', async (receipt, status) => {
  const turn = await clientAnswering(receipt, 202).client.send('t', { text: 'Also this' });
  expect(turn.receipt).toEqual(receipt);
  expect(await turn[Symbol.asyncIterator]().next()).toMatchObject({ done: true });
  expect(await turn.collect()).toMatchObject({ status, errorCode: receipt.reasonCode, events: [] });
});
