import jwt from 'jsonwebtoken';
import { AssistantClient } from 'nest-assistant/client';
import { createDatabase, type TestDatabase } from '../support/postgres.js';
import { chatCompletions, WireServer } from '../support/providers/index.js';
import { startServerProcess } from '../support/server-process.js';
import type { HostProject } from './host-project.js';

const JWT_SECRET = 'a secret that is long enough for HS256';

/** What has to work in every host, however the package got there. */
export function itRunsTheReadmeExample(hostOf: () => HostProject): void {
  let database: TestDatabase;
  beforeEach(async () => {
    database = await createDatabase();
  });
  afterEach(() => database.drop());

  it("compiles the README's example, and carries a chat through an approval", async () => {
    const host = hostOf();
    await host.run(process.execPath, 'node_modules/typescript/bin/tsc');
    await database.query('CREATE TABLE notes (author text, text text)');

    await withServer(host, database, async ({ origin, baseUrl }, provider) => {
      const token = jwt.sign({ sub: 'ada', permissions: ['assistant'] }, JWT_SECRET, {
        expiresIn: '1h',
      });
      const client = new AssistantClient({ baseUrl, token });
      const { id } = await client.createConversation({ agentId: 'planner' });

      provider.script({ calls: [{ name: 'notes_add', args: '{"text":"Buy milk"}' }] });
      const { approval } = await (await client.send(id, { text: 'Note it.' })).collect();
      expect(approval).toMatchObject({ presentation: { summary: 'Buy milk' } });
      expect(await database.query('SELECT * FROM notes')).toEqual([]);

      provider.script({ text: 'Noted.' });
      const resumed = await client.decide(id, approval!, { decision: 'approve' });
      expect(await resumed.collect()).toMatchObject({ status: 'completed', text: 'Noted.' });
      expect(await database.query('SELECT * FROM notes')).toEqual([
        { author: 'ada', text: 'Buy milk' },
      ]);

      expect(await (await fetch(`${origin}/assistant/`)).text()).toContain('<script');
    });
  }, 180_000);

  it("migrates a database with the package's command", async () => {
    const migrate = () =>
      hostOf().run('npx', '--no', '--', 'nest-assistant', 'migrate', '--url', database.url);
    expect(await migrate()).toContain('Migrated');
    expect(await migrate()).toContain('up to date');
  });
}

async function withServer(
  host: HostProject,
  database: TestDatabase,
  work: (server: { origin: string; baseUrl: string }, provider: WireServer) => Promise<void>,
) {
  const provider = await WireServer.start(chatCompletions);
  try {
    const env = {
      JWT_SECRET,
      DATABASE_URL: database.url,
      OPENAI_API_KEY: 'test',
      OPENAI_BASE_URL: provider.url,
    };
    const server = await startServerProcess(['dist/main.js'], env, host.folder);
    await work(server, provider).finally(server.kill);
  } finally {
    await provider.stop();
  }
}
