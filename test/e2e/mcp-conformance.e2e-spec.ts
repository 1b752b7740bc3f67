import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { defineTool, Tool, ToolError } from 'nest-assistant';
import { z } from 'zod';
import { startHost } from '../support/host.js';
import { freePort, runServer } from '../support/local-server.js';
import {
  chatWith,
  closeServers,
  listen,
  newKey,
  register,
  steerable,
} from './fixtures/mcp-remote.js';

const LOOPBACK_ONLY = ['--require', resolve('test/e2e/fixtures/mcp-loopback-only.cjs')];
const PACKAGES = resolve('node_modules/@modelcontextprotocol');
const LONG_MS = 120_000;

// docs/mcp.md has the same lists, and says why the other scenarios do not apply.
const AS_SERVER = [
  'server-initialize',
  'ping',
  'tools-list',
  'tools-call-simple-text',
  'tools-call-error',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];
const AS_CLIENT = [
  'initialize',
  'tools_call',
  'sse-retry',
  ...[
    'metadata-default',
    'metadata-var1',

    'scope-from-www-authenticate',
    'scope-from-scopes-supported',
    'scope-omitted-when-undefined',
    'scope-step-up',
    'scope-retry-limit',
    'token-endpoint-auth-basic',
    'token-endpoint-auth-post',
    'token-endpoint-auth-none',
    'resource-mismatch',
    'pre-registration',
    '2025-03-26-oauth-metadata-backcompat',
    '2025-03-26-oauth-endpoint-fallback',
  ].map((name) => `auth/${name}`),
];

/** Their metadata names another issuer than the one that it was fetched for, which RFC 8414 forbids. */
const WITH_WRONG_ISSUER = ['auth/metadata-var2', 'auth/metadata-var3'];

const tool = (id) =>
  defineTool({
    id,
    description: 'For the suite.',
    input: z.object({}),
    effect: 'read-only',
    exposure: ['mcp'],
  });

@Injectable()
class SuiteTools {
  @Tool(tool('test_simple_text')) text() {
    return 'This is a simple text response for testing.';
  }
  @Tool(tool('test_error_handling')) error() {
    throw new ToolError('on-purpose', 'This tool intentionally returns an error for testing');
  }
}

let host, root;

beforeAll(async () => {
  const options = {
    mcp: { allowLoopback: true, server: { audience: 'mcp', stateless: false } },
    encryptionKeys: [newKey()],
  };
  // The suite sends no token.
  const signIn = (request, _response, next) => {
    request.headers.authorization ??= `Bearer ${root.mcpClient.token}`;
    next();
  };
  host = steerable(
    await startHost({ options, providers: [SuiteTools], configure: (app) => void app.use(signIn) }),
  );
  root = host.person({ sub: 'root', permissions: ['assistant', 'admin'] });
});
afterAll(async () => {
  await host.close();
  await closeServers();
});

/** By scenario, the checks that failed. */
async function runSuite(...args) {
  const directory = await mkdtemp(join(tmpdir(), 'conformance-'));
  try {
    const command = [
      ...LOOPBACK_ONLY,
      `${PACKAGES}/conformance/dist/index.js`,
      ...args,
      '-o',
      directory,
    ];
    await new Promise((done) => execFile(process.execPath, command, { maxBuffer: Infinity }, done));
    const files = (await readdir(directory, { recursive: true })).filter((file) =>
      file.endsWith('checks.json'),
    );
    const failures = {};
    for (const file of files) {
      const checks = JSON.parse(await readFile(join(directory, file), 'utf8'));
      const scenario = file
        .replace(/-\d{4}-\d\d-\d\dT.*/, '')
        .replace(args[0] === 'server' ? 'server-' : '', '');
      failures[scenario] = checks.some(({ status }) => status === 'SUCCESS')
        ? checks.filter(({ status }) => status === 'FAILURE')
        : [checks];
    }
    return failures;
  } finally {
    await rm(directory, { recursive: true });
  }
}

const passing = (scenarios) => Object.fromEntries(scenarios.map((name) => [name, []]));

it(
  'the server passes the scenarios that apply to it',
  async () => {
    expect(await runSuite('server', '--url', `${host.baseUrl}/mcp`)).toMatchObject(
      passing(AS_SERVER),
    );
  },
  LONG_MS,
);

it(
  'the client passes the scenarios that apply to it',
  async () => {
    async function authorize(server) {
      const { authorizationUrl } = await server.api.authorize(server.id);
      await root.client.mcpConnections.complete(await (await fetch(authorizationUrl)).json());
    }

    /** What an administrator and a person would do with the scenario's server. */
    async function drive({ scenario, url, client_id: oauthClientId, client_secret: secret }: any) {
      const isProtected = scenario.startsWith('auth/');
      const server = await register(
        host,
        url,
        isProtected ? { authMode: 'oauth', oauthClientId, secret } : {},
      );
      if (isProtected) await authorize(server);
      const [first] = await server.api.sync(server.id);
      if (first === undefined) return;
      await server.setTool(first.remoteName, {});
      const call = () =>
        chatWith(host, root, server, server.step({ a: 2, b: 3 }, first.remoteName));
      if ((await call()).result.code !== 'assistant-mcp-unauthorized') return;
      await authorize(server);
      await call();
    }

    const refusals = {};
    // One at a time, since they share the model.
    let queue: Promise<unknown> = Promise.resolve();
    const driver = await listen(async (request, response) => {
      const task: any = await json(request);
      if ([...AS_CLIENT, ...WITH_WRONG_ISSUER].includes(task.scenario))
        await (queue = queue
          .then(() => drive(task))
          .catch(({ message }) => (refusals[task.scenario] = message)));
      // The suite waits for its connections to close.
      for (const { id, url } of await root.client.admin.mcpServers.list())
        if (url === task.url) await root.client.admin.mcpServers.delete(id);
      response.end();
    });
    const command = `"${process.execPath}" test/e2e/fixtures/mcp-conformance-client.js ${driver.origin}`;
    expect(
      await runSuite(
        'client',
        '--suite',
        'all',
        '--timeout',
        String(LONG_MS),
        '--command',
        command,
      ),
    ).toMatchObject(passing(AS_CLIENT));
    for (const scenario of WITH_WRONG_ISSUER)
      expect(refusals[scenario]).toContain('not the one that was expected');
  },
  LONG_MS,
);

it(
  'the client uses the reference server, across its restart',
  async () => {
    const PORT = String(await freePort());
    const args = [
      ...LOOPBACK_ONLY,
      `${PACKAGES}/server-everything/dist/index.js`,
      'streamableHttp',
    ];
    const start = () => runServer('node', args, /listening/, { env: { ...process.env, PORT } });
    let stop = await start();
    try {
      const server = await register(host, `http://127.0.0.1:${PORT}/mcp`);
      const tools = await server.api.sync(server.id);
      expect(tools.filter(({ problem, isEnabled }) => problem ?? isEnabled)).toEqual([]);
      const call = async (name, input = {}) => {
        await server.setTool(name, {});
        return (await chatWith(host, root, server, server.step(input, name))).result;
      };
      expect((await call('get-sum', { a: 2, b: 'three' })).code).toBe('ai-tool-invalid-arguments');
      expect((await call('get-sum', { a: 2, b: 3 })).data.text).toContain('5');
      expect((await call('get-tiny-image')).data.images).toMatchObject([
        { type: 'image', mediaType: 'image/png' },
      ]);
      expect((await call('get-resource-links', { count: 1 })).data.attachments).toMatchObject([
        { type: 'resource_link' },
      ]);
      expect((await call('get-structured-content', { location: 'Chicago' })).data).toEqual({
        structured: expect.objectContaining({ temperature: expect.any(Number) }),
      });
      await stop();
      stop = await start();
      expect((await call('echo', { message: 'again' })).data.text).toContain('again');
    } finally {
      await stop();
    }
  },
  LONG_MS,
);
