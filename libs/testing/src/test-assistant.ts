import {
  type DynamicModule,
  type INestApplication,
  Module,
  type ModuleMetadata,
} from '@nestjs/common';
import type { AbstractHttpAdapter } from '@nestjs/core';
import { Test, type TestingModuleBuilder } from '@nestjs/testing';
import { ActiveTurns, Summaries } from '../../assistant/src/engine/index.js';
import { PublicAddress } from '../../assistant/src/http/index.js';
import type { AssistantOptions, Identity, StorageOptions } from '../../assistant/src/index.js';
import { ADJUST_OPTIONS, Clock, Maintenance, Queues } from '../../assistant/src/platform/index.js';
import { AssistantClient, type AssistantClientOptions } from '../../client/src/index.js';
import { embeddedStorage } from '../../embedded/src/index.js';
import { ScriptedModel } from './scripted-model.js';
import { TestAuthenticator } from './test-authenticator.js';

export interface TestAssistantOptions extends Pick<
  ModuleMetadata,
  'imports' | 'providers' | 'controllers'
> {
  /** An embedded database in memory unless given. `configured` keeps the application's own. */
  storage?: StorageOptions | 'configured';
  /** Replace the application's options of the same name; `limits` are merged. */
  options?: Partial<Omit<AssistantOptions, 'storage'>>;
  /** Such as `new FastifyAdapter()`. Express unless given. */
  adapter?: AbstractHttpAdapter;
  /** For Nest's `overrideProvider` and its relatives. */
  override?: (builder: TestingModuleBuilder) => unknown;
  /** For what `main.ts` does before it listens. */
  configure?: (app: INestApplication) => unknown;
}

export interface TestAssistant {
  app: INestApplication;
  /** Where the assistant's routes are, on the loopback interface. */
  baseUrl: string;
  /** Answers for every chat profile. */
  model: ScriptedModel;
  /** Give a `token` of the application's own where its guards will read it, as those of a route tool do. */
  clientFor(
    actor: Identity,
    options?: Omit<AssistantClientOptions, 'baseUrl' | 'token'> & { token?: string },
  ): AssistantClient;
  /** Waits for the running turns, and then for all background work that is due. */
  drain(): Promise<void>;
  clock: {
    now(): Date;
    /** Moves the assistant's time forward, and does the work that falls due. */
    advance(milliseconds: number): Promise<void>;
  };
  close(): Promise<void>;
}

@Module({})
class TestingKitModule {}

/**
 * Starts an application that imports `AssistantModule`, with a scripted model instead of a provider.
 *
 * @example
 * const assistant = await createTestAssistant({ imports: [AppModule] });
 * assistant.model.script('Hello.');
 * const client = assistant.clientFor({ id: 'user-1', permissions: ['assistant'] });
 * const chat = await client.createConversation({ agentId: 'planner' });
 * const turn = await client.send(chat.id, { text: 'Hi' });
 * expect((await turn.collect()).text).toBe('Hello.');
 * await assistant.close();
 */
export async function createTestAssistant(given: TestAssistantOptions): Promise<TestAssistant> {
  const { imports = [], providers, controllers } = given;
  const model = new ScriptedModel();
  const authenticator = new TestAuthenticator();
  const kit: DynamicModule = {
    module: TestingKitModule,
    global: true,
    providers: [
      { provide: TestAuthenticator, useValue: authenticator },
      {
        provide: ADJUST_OPTIONS,
        useValue: (own: Partial<AssistantOptions>) => underTest(own, given, model),
      },
    ],
    exports: [ADJUST_OPTIONS],
  };
  const builder = Test.createTestingModule({ imports: [kit, ...imports], providers, controllers });
  given.override?.(builder);
  const module = await builder.compile();
  const settings = { forceCloseConnections: true };
  const app = given.adapter
    ? module.createNestApplication(given.adapter, settings)
    : module.createNestApplication(settings);
  try {
    await given.configure?.(app);
    await app.listen(0, '127.0.0.1');
  } catch (error) {
    await app.close();
    throw error;
  }

  const baseUrl = (await app.getUrl()) + app.get(PublicAddress).apiPath;
  const clock = app.get(Clock);
  const queues = app.get(Queues);
  // Work leads to more: a schedule to a trigger, that to a run, and the run to events to relay.
  const doWhatIsDue = async (excused?: ReadonlySet<Promise<void>>): Promise<void> => {
    for (let round = 0; round < 3; round++) {
      await app.get(Maintenance).sweep();
      await queues.untilIdle(excused);
    }
  };
  return {
    app,
    baseUrl,
    model,
    clientFor: (actor, options) =>
      new AssistantClient({
        ...options,
        baseUrl,
        token: authenticator.tokenFor(actor, options?.token),
      }),
    drain: async () => {
      await app.get(ActiveTurns).untilIdle();
      await doWhatIsDue();
      await app.get(Summaries).untilIdle();
    },
    clock: {
      now: () => clock.now(),
      advance: async (milliseconds) => {
        if (!(milliseconds >= 0)) throw new RangeError('The clock only moves forward.');
        clock.offsetMs += Math.round(milliseconds);
        // A run that the test is holding back is no work that has fallen due.
        await doWhatIsDue(queues.running);
      },
    },
    close: () => app.close(),
  };
}

function underTest(
  own: Partial<AssistantOptions>,
  { storage, options }: TestAssistantOptions,
  model: ScriptedModel,
): object {
  const profiles = Object.entries(own.chatProfiles ?? {}).map(
    ([name, { price, images }]) => [name, { model, price, images }] as const,
  );
  return {
    ...own,
    storage: storage === 'configured' ? own.storage : (storage ?? embeddedStorage()),
    redis: storage === 'configured' ? own.redis : undefined,
    auth: { authenticator: TestAuthenticator, requireTenant: own.auth?.requireTenant },
    chatProfiles: Object.fromEntries(profiles),
    ...options,
    // A test that leaves a turn hanging should not have to wait for it.
    limits: { shutdownGraceMs: 0, ...own.limits, ...options?.limits },
  };
}
