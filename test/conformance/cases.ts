import { Injectable } from '@nestjs/common';
import { ErrorReporter } from 'nest-assistant';
import { startHost, testAgent, type Host } from '../support/host.js';
import type { Person } from '../support/person.js';
import { chatCompletions } from '../support/providers/chat-completions.wire.js';
import { WireServer, type WireRequest } from '../support/providers/wire-server.js';
import type { Wire } from '../support/providers/wire.js';
import { eventually } from '../support/wait.js';
import { PROVIDERS, type Provider } from './providers.js';
import { Tools } from './tools.js';

export const MAX_CALLS = 4;

/** A developer's own keys and addresses must not reach an SDK. */
const PROVIDER_VARIABLE =
  /^(OPENAI|AZURE|ANTHROPIC|GOOGLE|GEMINI|AWS|BEDROCK|MISTRAL|DEEPSEEK|OPENROUTER|OLLAMA|LANGSMITH|LANGCHAIN)_/;

/** The provider is a profile's only model, its model with `other` as the fallback, or the fallback of `other`. */
type Role = 'alone' | 'first' | 'second';

export interface Scene {
  host: Host;
  wire: Wire;
  model: unknown;
  server: WireServer;
  /** Another provider, on Chat Completions. */
  other: WireServer;
  /** What `server` got in this case. */
  requests: WireRequest[];
  person: Person;
  newChat(): Promise<string>;
  ask(text?: string, role?: Role): ReturnType<Person['ask']>;
  /** Resolves once the first words are shown. */
  start(role?: Role, who?: Person): ReturnType<Person['ask']>;
  /** What the host's error reporter got for this person. */
  reported(): unknown[];
}

interface CaseOptions {
  only?(provider: Provider): unknown;
  /** For a case that would disturb the other providers' turns. */
  inTurn?: boolean;
}

const reports: { error: unknown; context: any }[] = [];

@Injectable()
@ErrorReporter()
class Reporter {
  report(error, context) {
    reports.push({ error, context });
  }
}

/** Starts one host for all providers, and gives the function that states a case for each of them. */
export function useProviders() {
  const environment = process.env;
  const running = new Map<string, Pick<Scene, 'model' | 'server' | 'other'>>();
  let host: Host;

  beforeAll(async () => {
    process.env = Object.fromEntries(
      Object.entries(environment).filter(([name]) => !PROVIDER_VARIABLE.test(name)),
    );
    const chatProfiles = {};
    for (const { id, wire, name, ...provider } of PROVIDERS) {
      const [server, other] = await Promise.all([wire, chatCompletions].map(WireServer.start));
      Object.assign(process.env, provider.environment?.(server.url));
      const model = name ?? server.model();
      const otherModel = other.model({ model: 'other' });
      running.set(id, { model, server, other });
      chatProfiles[`${id}-alone`] = { model };
      chatProfiles[`${id}-first`] = { model, fallback: otherModel };
      chatProfiles[`${id}-second`] = { model: otherModel, fallback: model };
    }
    // A summary is made after its turn, and would take a reply that the next case has scripted.
    const agents = Object.keys(chatProfiles).map((id) => ({
      ...testAgent,
      id,
      chatProfile: id,
      summarize: false,
    }));
    host = await startHost({
      providers: [Tools, Reporter],
      options: { chatProfiles, agents, limits: { maxToolCallsPerTurn: MAX_CALLS } },
    });
  });

  afterAll(async () => {
    await host?.close();
    await Promise.all(
      [...running.values()].flatMap(({ server, other }) => [server.stop(), other.stop()]),
    );
    process.env = environment;
  });

  async function play({ id, wire }: Provider, body: (scene: Scene) => Promise<void>) {
    const { model, server, other } = running.get(id)!;
    const person = host.person();
    const agentId = (role: Role = 'alone') => `${id}-${role}`;
    const reported = () =>
      reports.filter(({ context }) => context.actorId === person.id).map(({ error }) => error);
    const ask: Scene['ask'] = (text, role) => person.ask(text, { agentId: agentId(role) });
    const newChat = () => person.newChat(agentId());
    const start: Scene['start'] = async (role, who = person) => {
      const chat = await who.newChat(agentId(role));
      const turn = await who.start(chat);
      await eventually(() => expect(turn.text || turn.outcome).toBeTruthy());
      return { chat, turn };
    };
    const { requests } = server;
    try {
      await body({
        host,
        wire,
        model,
        server,
        other,
        requests,
        person,
        newChat,
        ask,
        start,
        reported,
      });
      server.verify();
      other.verify();
    } catch (cause) {
      // What went wrong at the provider says more than the expectation that failed for it.
      const reasons = [...server.violations, ...other.violations, ...reported().map(String)];
      throw reasons.length > 0 ? new Error(reasons.join('\n'), { cause }) : cause;
    } finally {
      server.reset();
      other.reset();
    }
  }

  /** The providers play a case at the same time, so that their waits for a retry overlap. */
  return (
    name: string,
    body: (scene: Scene) => Promise<void>,
    { only = () => true, inTurn }: CaseOptions = {},
  ) =>
    describe(name, () => {
      for (const provider of PROVIDERS.filter(only)) {
        (inTurn ? test : test.concurrent)(`on ${provider.id}`, () => play(provider, body));
      }
    });
}
