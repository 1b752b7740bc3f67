import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import jwt from 'jsonwebtoken';
import { AssistantClient } from 'nest-assistant/client';
import { chatClient } from './chat-client.js';
import { createDatabase } from './database.js';
import { startProcess } from './processes.js';

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));
const SECRET = randomBytes(32).toString('base64');

/** High enough never to refuse a turn. They are still checked. */
const ROOMY_LIMITS = {
  dailyToolCallBudgetPerActor: 1e6,
  dailyTokenBudgetPerActor: 1e12,
  dailyTokenBudgetPerAgent: 1e12,
  maxConcurrentTurnsPerActor: 1e4,
  turnTimeoutMs: 600_000,
};

const QUIET = { DO_NOT_TRACK: '1', MASTRA_TELEMETRY_DISABLED: '1', MASTRA_OFFLINE: '1' };

export const PEERS = {
  floor: { label: 'Bare relay', file: 'floor.js' },
  aisdk: { label: 'AI SDK, one table', file: 'aisdk.js' },
  langchain: { label: 'LangChain', file: 'langchain.js' },
  'langchain-tuned': {
    label: 'LangChain, tuned',
    file: 'langchain.js',
    env: { LC_DURABILITY: 'exit', LC_TRIM: 'state' },
  },
  mastra: { label: 'Mastra', file: 'mastra.js' },
};

export const PROTOCOLS = {
  completions: 'Chat Completions',
  responses: 'Responses',
  anthropic: 'Anthropic',
};

export const labelOf = (name) => PEERS[name]?.label ?? 'nest-assistant';

export async function startModel() {
  const model = await startProcess([pathOf('mock-model.js')]);
  const post = (path) => fetch(`${model.origin}/${path}`, { method: 'POST' });
  return {
    ...model,
    /** The bodies of the requests that arrive while `work` runs. */
    async requestsDuring(work) {
      await post('record');
      await work();
      return (await post('recorded')).json();
    },
  };
}

function startPeer({ file, env }, common, { model }) {
  return startProcess(
    ['--import', pathOf('../peers/loopback-only.js'), pathOf(`../peers/${file}`)],
    {
      ...common,
      ...QUIET,
      ...env,
      MODEL_URL: `${model.origin}/v1`,
    },
  );
}

/** The library's own servers: the demo, and an application with many routes. */
const HOSTS = {
  demo: { file: '../../../dist/apps/demo/src/main.js', preloads: ['demo-controls.js'] },
  routes: { file: '../routes/host.js', preloads: [] },
};

function startHost(host, common, { model, protocol, folder, profileFolder }) {
  const profiling = profileFolder
    ? ['--cpu-prof', '--cpu-prof-interval=250', `--cpu-prof-dir=${profileFolder}`]
    : [];
  const env = {
    ...common,
    PORT: '0',
    MODEL: protocol === 'anthropic' ? 'anthropic:mock' : 'openai:mock',
    ANTHROPIC_API_KEY: 'unused',
    ANTHROPIC_BASE_URL: model.origin,
    OPENAI_API_KEY: 'unused',
    OPENAI_BASE_URL: `${model.origin}/v1`,
    ASSISTANT_LIMITS: JSON.stringify(ROOMY_LIMITS),
    JWT_SECRET: SECRET,
    ENCRYPTION_KEY: SECRET,
    WEBHOOK_SECRET: SECRET,
  };
  const preloads = ['../peers/loopback-only.js', ...host.preloads].flatMap((file) => [
    '--import',
    pathOf(file),
  ]);
  // In an empty folder, where there is no `.env`.
  return startProcess([...profiling, ...preloads, pathOf(host.file)], env, folder);
}

/** Gives `work` a fresh process of a host or a peer, on a fresh database. */
export async function withServer(name, bench, work, env = {}) {
  const database = await createDatabase(bench.postgresUrl);
  const common = {
    NODE_ENV: 'production',
    DATABASE_URL: database.url,
    PROTOCOL: bench.protocol,
    ...env,
  };
  const running = await (name in HOSTS
    ? startHost(HOSTS[name], common, bench)
    : startPeer(PEERS[name], common, bench));
  const { origin } = running;
  const tokenOf = (sub) =>
    jwt.sign({ sub, permissions: ['assistant', sub] }, SECRET, { expiresIn: '1d' });
  const clientAs = (person) => {
    const token = tokenOf(person);
    return new AssistantClient({ baseUrl: `${origin}/api/assistant`, token: () => token });
  };
  try {
    return await work({
      ...running,
      database,
      tokenOf,
      clientAs,
      chatAs: (person) => chatClient(origin, tokenOf(person)),
      async setClockAhead(minutes) {
        const response = await fetch(`${origin}/clock/${minutes}`, { method: 'POST' });
        if (!response.ok) throw new Error(`The clock did not move: ${await response.text()}`);
      },
      async createProject(projectName) {
        const response = await fetch(`${origin}/api/demo/projects`, {
          method: 'POST',
          headers: {
            'content-type': 'application/json',
            authorization: `Bearer ${tokenOf('lead')}`,
          },
          body: JSON.stringify({ name: projectName }),
        });
        return (await response.json()).id;
      },
      reportFailedBuild: (body) =>
        clientAs('lead').triggers.deliver('ci-failed', { secret: SECRET, body }),
    });
  } finally {
    // A profile is written only when the process ends in good order.
    await running.stop(bench.profileFolder ? 'SIGTERM' : 'SIGKILL');
    await database.drop();
  }
}
