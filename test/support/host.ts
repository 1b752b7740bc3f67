import { Logger } from '@nestjs/common';
import { AssistantModule, defineAgent, permission } from 'nest-assistant';
import { createTestAssistant, ScriptedModel } from 'nest-assistant/testing';
import { JWT_SECRET, Person } from './person.js';
import { createHostDatabase } from './postgres.js';

/** Each file in `test/e2e/fastify` imports a test file, and so runs it a second time on Fastify. */
export const ADAPTER = /e2e[\\/]fastify[\\/][^\\/]+$/.test(expect.getState().testPath ?? '')
  ? 'fastify'
  : 'express';

/** `undefined` for Express, which is Nest's default. */
export async function newAdapter(name: string = ADAPTER, options = {}) {
  if (name === 'express') return undefined;
  const { FastifyAdapter } = await import('@nestjs/platform-fastify');
  return new FastifyAdapter(options);
}

/** The agent of a host that names no others. Its tools are all those whose id starts with `test.`. */
export const testAgent = defineAgent({
  id: 'helper',
  version: 1,
  displayName: 'Helper',
  instructions: 'Help with the tests.',
  tools: ['test.*'],
});

/** Its operators are the administrators who have no tenant. */
export function hostOptions(url, model, options: any = {}) {
  return {
    auth: { jwt: { secret: JWT_SECRET } },
    chatProfiles: { default: { model } },
    agents: [testAgent],
    operatorPolicy: 'app.assistant.operator',
    ...options,
    // Tests poll, and a slow machine makes them poll for long.
    limits: { maxRequestsPerMinutePerActor: 1_000_000, ...options.limits },
    storage: { url, runMigrations: true, ...options.storage },
    policies: {
      'app.assistant.access': permission('assistant'),
      'app.assistant.admin': permission('admin'),
      'app.assistant.operator': (actor) => actor.tenantId === undefined,
      ...options.policies,
    },
  };
}

/**
 * A running application on real PostgreSQL, with real tokens and a scripted model.
 *
 * - `options`: merged over the defaults of `forRoot`, such as `{ limits, agents, chatProfiles }`.
 * - `providers`, `imports`, `controllers`: the host's own.
 * - `database`: to share another host's, as a second node or after a restart. Otherwise the host
 *   gets a new one, and drops it on `close()`.
 * - `adapter`: `express` or `fastify`, or an instance. `ADAPTER` unless given.
 * - `configure(app)`: what `main.ts` would do.
 */
export async function startHost({
  options,
  database,
  adapter = ADAPTER,
  model = new ScriptedModel(),
  ...module
}: any = {}) {
  const ownDatabase = database ? undefined : await createHostDatabase();
  const db = database ?? ownDatabase;
  const all = hostOptions(db.url, model, options);
  const logs: string[] = [];
  const assistant = await createTestAssistant({
    ...module,
    adapter: typeof adapter === 'string' ? await newAdapter(adapter) : adapter,
    imports: [AssistantModule.forRoot(all), ...(module.imports ?? [])],
    storage: 'configured',
    options: { auth: all.auth, chatProfiles: all.chatProfiles },
    override: (builder) => {
      builder.setLogger(recordingLogger(logs));
      module.override?.(builder);
    },
  }).catch(async (error) => {
    await ownDatabase?.drop();
    throw error;
  });

  const { app, baseUrl, clock } = assistant;
  return {
    app,
    baseUrl,
    origin: new URL(baseUrl).origin,
    database: db,
    model: model as ScriptedModel,
    /** Every line logged at any level. Nest has one logger, so the newest host gets them all. */
    logs,
    clock,
    drain: () => assistant.drain(),
    /** Someone with access, and a new id unless `claims` has a `sub`. `null` is anonymous. */
    person: (claims: object | null = {}) => new Person(baseUrl, claims),
    async close() {
      await assistant.close();
      Logger.overrideLogger(false);
      await ownDatabase?.drop();
    },
  };
}

export type Host = Awaited<ReturnType<typeof startHost>>;

function recordingLogger(lines: string[]) {
  const record = (...parts) =>
    lines.push(
      parts
        .map((part) => part?.stack ?? (typeof part === 'string' ? part : JSON.stringify(part)))
        .join(' '),
    );
  return {
    log: record,
    error: record,
    warn: record,
    debug: record,
    verbose: record,
    fatal: record,
  };
}
