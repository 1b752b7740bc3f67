import type { HostProject } from './host-project.js';
import { chatAsAda, withDatabase, withServer } from './running-host.js';

/** What has to work in every host, however the package got there. */
export function itRunsTheReadmeExample(hostOf: () => HostProject): void {
  it("compiles the README's example, and carries a chat through an approval", async () => {
    const host = hostOf();
    await host.compile();

    await withDatabase(async (database) => {
      await database.query('CREATE TABLE notes (author text, text text)');
      await withServer(host, 'dist/main.js', database, async (server, provider) => {
        const { client, id } = await chatAsAda(server);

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

        await expectConsoleAndWidget(`${server.origin}/assistant/`);
      });
    });
  }, 180_000);

  it("migrates a database with the package's command", () =>
    withDatabase(async ({ url }) => {
      const migrate = () =>
        hostOf().run('npx', '--no', '--', 'nest-assistant', 'migrate', '--url', url);
      expect(await migrate()).toContain('Migrated');
      expect(await migrate()).toContain('up to date');
    }));
}

async function expectConsoleAndWidget(consoleUrl: string) {
  const page = await (await fetch(consoleUrl)).text();
  const [, consoleScript] = /<script[^>]* src="([^"]+)"/.exec(page)!;
  for (const path of [consoleScript!, 'widget.js']) {
    const { status, headers } = await fetch(new URL(path, consoleUrl), { method: 'HEAD' });
    expect([path, status, headers.get('content-type')]).toEqual([
      path,
      200,
      expect.stringContaining('javascript'),
    ]);
  }
}
