import { exampleIn, type HostProject } from './host-project.js';
import { chatAsAda, withDatabase, withServer } from './running-host.js';

const mainWith = (adapter: string) => `
import { Injectable, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { AssistantModule, defineTool, type InputOf, Tool, type ToolContext, ToolError, type Transactions } from 'nest-assistant';
import { Pool, type PoolClient } from 'pg';
import { z } from 'zod';

const pool = new Pool({ connectionString: process.env.DATABASE_URL });
${adapter}
const addNote = defineTool({
  id: 'notes.add',
  description: 'Add a note.',
  input: z.object({ text: z.string() }),
  effect: 'mutation',
  execution: 'transactional',
});

@Injectable()
class NoteTools {
  @Tool(addNote)
  async add({ text }: InputOf<typeof addNote>, { tx }: ToolContext<typeof addNote, PoolClient>) {
    await tx.query('INSERT INTO notes (text) VALUES ($1)', [text]);
    const { rowCount } = await tx.query('SELECT FROM notes');
    if (rowCount !== 1) throw new ToolError('notebook-full', 'There is room for one note.');
    return { added: true };
  }
}

@Module({
  imports: [
    AssistantModule.forRoot({
      storage: { url: process.env.DATABASE_URL, runMigrations: true },
      auth: { jwt: { secret: process.env.JWT_SECRET } },
      policies: { 'app.assistant.access': () => true, 'app.assistant.admin': () => false },
      chatProfiles: { default: { model: 'openai:gpt-5' } },
      agents: [{ id: 'planner', version: 1, displayName: 'Planner', instructions: 'Keep notes.', tools: [addNote] }],
      transactions,
    }),
  ],
  providers: [NoteTools],
})
class AppModule {}

void NestFactory.create(AppModule).then(async (app) => {
  await app.listen(0, '127.0.0.1');
  console.log(await app.getUrl());
});
`;

/** The adapter is the manual's, word for word. */
export function itRunsTransactionsOnPg(hostOf: () => HostProject): void {
  it("commits and rolls back a tool through the manual's adapter for pg", async () => {
    const host = hostOf();
    await host.write('src/pg.ts', mainWith(await exampleIn('docs/tools.md', 'const transactions')));
    await host.compile();

    await withDatabase(async (database) => {
      await database.query('CREATE TABLE notes (text text)');
      await withServer(host, 'dist/pg.js', database, async (server, provider) => {
        const { client, id } = await chatAsAda(server);
        const addNote = async (text: string) => {
          const args = JSON.stringify({ text });
          provider.script({ calls: [{ name: 'notes_add', args }] }, { text: 'That was that.' });
          const { approval } = await (await client.send(id, { text })).collect();
          const resumed = await client.decide(id, approval!, { decision: 'approve' });
          const { events } = await resumed.collect();
          return events.find(({ type }) => type === 'tool.completed')?.data;
        };

        expect(await addNote('Buy milk')).toMatchObject({ status: 'succeeded' });
        expect(await addNote('Buy bread')).toMatchObject({ resultCode: 'notebook-full' });
        expect(await database.query('SELECT text FROM notes')).toEqual([{ text: 'Buy milk' }]);
      });
    });
  }, 180_000);
}
