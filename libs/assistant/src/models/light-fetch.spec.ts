import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { getGlobalDispatcher, MockAgent, setGlobalDispatcher } from 'undici';
import { lightFetch } from './light-fetch.js';

// What a provider sends, and how it fails, is tried in the spec of ChatModels.
describe('lightFetch', () => {
  let server;

  async function serve(handle) {
    server = createServer(handle);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${server.address().port}`;
  }

  const post = (url) =>
    lightFetch(url, {
      method: 'POST',
      headers: new Headers({ authorization: 'Bearer key' }),
      body: '{"model":"any"}',
      signal: new AbortController().signal,
    });

  afterEach(async () => {
    server.closeAllConnections();
    await once(server.close(), 'close');
  });

  it('follows a redirect with the body, and asks twice only the first time', async () => {
    const paths = [];
    const origin = await serve((request, response) => {
      paths.push(request.url);
      if (request.url === '/old') response.writeHead(308, { location: '/new' }).end();
      else request.pipe(response);
    });
    expect(await (await post(`${origin}/old`)).json()).toEqual({ model: 'any' });
    expect(await (await post(`${origin}/old`)).json()).toEqual({ model: 'any' });
    expect(paths).toEqual(['/old', '/old', '/new', '/old', '/new']);
  });

  it('reads an answer that was compressed against its wish', async () => {
    const origin = await serve((_, response) => {
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('Hello'));
    });
    expect(await (await post(`${origin}/gzip`)).text()).toBe('Hello');
  });

  it('reads headers that are repeated, or not ASCII', async () => {
    const name = Buffer.from('模型').toString('latin1');
    const origin = await serve((_, response) => {
      response.writeHead(429, { 'x-model': name, 'set-cookie': ['a=1', 'b=2'], 'retry-after': 3 });
      response.end(Buffer.from('Later.'));
    });
    const response = await post(origin);
    expect(response).toMatchObject({ ok: false, status: 429 });
    expect(response.headers.get('retry-after')).toBe('3');
    expect(await response.text()).toBe('Later.');
  });

  it("goes through the host's global dispatcher", async () => {
    const origin = await serve((_, response) => response.end('direct'));
    const [original, proxy] = [getGlobalDispatcher(), new MockAgent()];
    proxy.get(origin).intercept({ path: '/', method: 'POST' }).reply(200, 'by proxy');
    setGlobalDispatcher(proxy);
    const response = await post(origin).finally(() => setGlobalDispatcher(original));
    expect(await response.text()).toBe('by proxy');
  });
});
