import { AssistantClient, AssistantClientError } from './index.js';

const END = 'event: turn.completed\ndata: {"status":"completed"}\n\n';

function clientAnswering(answer, options = {}) {
  const requests = [];
  const client = new AssistantClient({
    baseUrl: 'https://host.test/api/assistant/',
    fetch: async (url, init) => {
      requests.push({ url, ...init, body: init.body && JSON.parse(init.body) });
      return answer(init);
    },
    ...options,
  });
  return { client, requests };
}

const emptyObject = () => Response.json({});
const emptyTurn = () => new Response(END, { headers: { 'Content-Type': 'text/event-stream' } });

describe('requests', () => {
  it.each([
    ['GET status', (client) => client.status(), undefined],
    ['GET agents', (client) => client.agents(), undefined],
    ['GET conversations', (client) => client.listConversations({ search: '' }), undefined],
    [
      'GET conversations?search=a%26b&page=2',
      (client) => client.listConversations({ search: 'a&b', page: 2 }),
      undefined,
    ],
    [
      'POST conversations',
      (client) => client.createConversation({ agentId: 'a' }),
      { agentId: 'a' },
    ],
    [
      'GET conversations/c%2F1?before=7',
      (client) => client.getConversation('c/1', { before: 7 }),
      undefined,
    ],
    ['PATCH conversations/c', (client) => client.renameConversation('c', 'T'), { title: 'T' }],
    ['DELETE conversations/c', (client) => client.deleteConversation('c'), undefined],
    ['POST conversations/c/cancel', (client) => client.cancel('c'), undefined],
    [
      'PUT push-subscriptions',
      (client) => client.subscribeToPush({ toJSON: () => ({ endpoint: 'e' }) }),
      { endpoint: 'e' },
    ],
    [
      'DELETE push-subscriptions',
      (client) => client.unsubscribeFromPush({ endpoint: 'e' }),
      { endpoint: 'e' },
    ],
    ['GET preferences', (client) => client.getPreferences(), undefined],
    [
      'PUT preferences',
      (client) => client.setPreferences({ style: 'direct' }),
      { style: 'direct' },
    ],
  ])('%s', async (route, call, body) => {
    const { client, requests } = clientAnswering(emptyObject);
    await call(client);
    const [method, path] = route.split(' ');
    expect(requests).toMatchObject([
      { method, url: `https://host.test/api/assistant/${path}`, body },
    ]);
  });

  it('asks for the token, the division and the language before each request', async () => {
    const tokens = ['first', undefined];
    const { client, requests } = clientAnswering(emptyObject, {
      token: async () => tokens.shift(),
      activeDivisionId: () => 'north',
      locale: 'nl',
    });
    await client.status();
    await client.status();
    const shared = {
      Accept: 'application/json',
      'Accept-Language': 'nl',
      'X-NH-ActiveDivisionId': 'north',
    };
    expect(requests.map(({ headers }) => headers)).toEqual([
      { ...shared, Authorization: 'Bearer first' },
      shared,
    ]);
  });

  it('gives each message an id of its own, unless it has one', async () => {
    const { client, requests } = clientAnswering(emptyTurn);
    await client.send('c', { text: 'Hi' });
    await client.send('c', { text: 'Hi', clientMessageId: undefined });
    await client.send('c', { text: 'Hi', clientMessageId: 'mine' });
    const ids = requests.map(({ body }) => body.clientMessageId);
    expect(ids).toEqual([expect.any(String), expect.any(String), 'mine']);
    expect(ids[0]).not.toBe(ids[1]);
  });

  it('decides with the hash of the approval that it was given', async () => {
    const { client, requests } = clientAnswering(emptyTurn);
    await client.decide(
      'c',
      { approvalId: 'a', proposalHash: 'h' },
      { decision: 'reject', reason: 'No' },
    );
    expect(requests[0].url).toBe(
      'https://host.test/api/assistant/conversations/c/approvals/a/decide',
    );
    expect(requests[0].body).toEqual({
      decision: 'reject',
      reason: 'No',
      expectedProposalHash: 'h',
    });
  });
});

describe('failures', () => {
  it('rejects a refused message with its code, status and field errors', async () => {
    const body = { code: 'assistant-validation', message: 'Bad.', errors: { text: ['required'] } };
    const { client } = clientAnswering(() => Response.json(body, { status: 400 }));
    const error = await client.send('c', { text: '' }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(AssistantClientError);
    expect(error).toMatchObject({ ...body, status: 400 });
  });

  it.each([
    [502, (client) => client.status()],
    [200, (client) => client.status()],
    [200, (client) => client.send('c', { text: 'Hi' })],
  ])('recognizes a page with status %i as not from the assistant', async (status, call) => {
    const { client } = clientAnswering(() => new Response('<html>', { status }));
    await expect(call(client)).rejects.toMatchObject({
      code: 'assistant-unexpected-response',
      status,
      errors: {},
    });
  });

  it('keeps the cause when the server cannot be reached', async () => {
    const cause = new TypeError('fetch failed');
    const { client } = clientAnswering(() => Promise.reject(cause));
    await expect(client.status()).rejects.toMatchObject({
      code: 'assistant-unreachable',
      status: 0,
      cause,
    });
  });

  it("rejects with the signal's reason after an abort", async () => {
    const reason = new Error('Left the page');
    const { client } = clientAnswering(({ signal }) => signal.throwIfAborted());
    await expect(client.status({ signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
  });
});

it('answers a question', async () => {
  const { client, requests } = clientAnswering(emptyTurn);
  await client.answer('c', { questionId: 'q/1' }, { choice: 'Yes' });
  expect(requests).toMatchObject([
    {
      method: 'POST',
      url: 'https://host.test/api/assistant/conversations/c/questions/q%2F1/answer',
      body: { choice: 'Yes' },
    },
  ]);
});

it('joins a turn, and gives null when none runs', async () => {
  const turn = await clientAnswering(emptyTurn).client.join('c');
  expect(await turn.collect()).toMatchObject({ status: 'completed' });
  expect(
    await clientAnswering(() => new Response(null, { status: 204 })).client.join('c'),
  ).toBeNull();
});
