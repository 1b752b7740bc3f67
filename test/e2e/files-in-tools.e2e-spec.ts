import { ScriptedModel } from 'nest-assistant/testing';
import { randomUUID } from 'node:crypto';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Controller, Get, Injectable, StreamableFile } from '@nestjs/common';
import { Exclude } from 'class-transformer';
import {
  Authorizes,
  defineTool,
  Presents,
  Previews,
  RouteTool,
  Tool,
  ToolImage,
} from 'nest-assistant';
import { embeddedStorage } from 'nest-assistant/embedded';
import { z } from 'zod';
import { type Host, startHost, testAgent } from '../support/host.js';
import { png } from '../support/providers/images.js';
import { uploadTo } from '../support/upload-to.js';
import { clerk, useOffice } from './fixtures/office.js';

const SHEET = 'name;code\nAda;007\n';
const CHART = png({ width: 40, height: 30 });
const LARGE = png({ width: 2000, height: 2000 });

const tool = (id, settings = {}) =>
  defineTool({
    id,
    description: 'For the tests.',
    input: z.object({ fileId: z.string().default('') }),
    effect: 'read-only',
    ...settings,
  });
const TRANSACTIONAL = { effect: 'mutation', execution: 'transactional' };
const declared = tool('test.declared', TRANSACTIONAL);
const call = (name, input = {}) => ({ tool: `test.${name}`, input });
const bytesIn = ({ images }) => images.map(({ bytes }) => bytes);
const textOf = async ({ fileId }, { files }) => (await files.get(fileId)).text();

let returned: () => unknown;

@Injectable()
class Tools {
  @Tool(tool('test.draw', { exposure: ['agent', 'mcp'] })) draw() {
    return returned();
  }
  @Tool(tool('test.narrow', { output: z.object({ kept: z.instanceof(ToolImage) }) })) narrow() {
    return { kept: new ToolImage(CHART), dropped: new ToolImage(png()) };
  }
  @Tool(tool('test.paint', { effect: 'mutation' })) paint() {
    return new ToolImage(CHART);
  }
  @Tool(tool('test.list')) async list(_input, { files }) {
    return files.list();
  }
  @Tool(tool('test.text')) text(input, context) {
    return textOf(input, context);
  }
  @Tool(tool('test.rehearsed', { ...TRANSACTIONAL, preview: 'rehearsal' }))
  async rehearsed({ fileId }, { files }) {
    const [file] = await files.list();
    return { isSame: file.id === fileId, bytes: await file.bytes(), chart: new ToolImage(CHART) };
  }
  @Tool(declared) declared(input, context) {
    return textOf(input, context);
  }
  @Authorizes(declared) async allows(input, context) {
    return (await textOf(input, context)) !== '';
  }
  @Presents(declared) async card({ fileId }, { files }) {
    return { toolDisplayName: 'Import', summary: (await files.get(fileId)).name };
  }
  @Previews(declared) async changes(input, context): Promise<any> {
    const fields = [{ label: 'Rows', after: await textOf(input, context) }];
    return [{ label: 'People', action: 'create', fields }];
  }
  @Tool(tool('invoices.scan', { classification: 'confidential' })) scan() {
    return new ToolImage(CHART);
  }
  @Tool(tool('invoices.show')) show({ fileId }) {
    return ToolImage.ofFile(fileId);
  }
}

@Controller('charts')
class ChartsController {
  @Get()
  @RouteTool({ description: 'A chart.' })
  chart() {
    return new StreamableFile(CHART, { type: 'image/png' });
  }
}

async function withFile(person, name, content, agentId?) {
  const chat = await person.newChat(agentId);
  const fileId = await uploadTo(person, chat, name, content);
  return { chat, fileId, send: () => person.send(chat, 'Here.', { fileIds: [fileId] }) };
}

describe('on PostgreSQL', () => {
  const model = new ScriptedModel();
  const office = useOffice('PostgreSQL', {
    profiles: { blind: { model, images: false }, small: { model, contextWindow: 16_000 } },
    providers: [Tools],
    controllers: [ChartsController],
    options: {
      agents: [
        { ...testAgent, tools: ['test.*', 'api.*'] },
        ...['blind', 'small'].map((id) => ({ ...testAgent, id, chatProfile: id })),
        clerk('clerk', { delegateFromInitiator: true }),
      ],
      routeTools: [ChartsController],
      mcp: { server: { audience: 'mcp' } },
    },
  });
  let person, replies, requests;
  beforeEach(() => {
    person = office.person();
    ({ replies, requests } = office.scriptFor('chat'));
    requests.length = 0;
  });
  const resultOf = async (made, chat?) => {
    replies.push({ calls: [made] });
    await person.send(chat ?? (await person.newChat()));
    return requests.at(-1).results[0];
  };
  const stored = (chat) =>
    office.host.database.query('SELECT name FROM nhai.files WHERE conversation_id = $1', [chat]);

  describe("a tool's image", () => {
    it('is shown from anywhere in the result, unless its rules leave it out', async () => {
      class Report {
        charts = new Map([['sales', [Promise.resolve(new ToolImage(CHART, 'sales.png'))]]]);
        @Exclude() secret = new ToolImage(png());
      }
      returned = () => ({ report: new Report() });
      const chat = await person.newChat();
      expect((await resultOf(call('draw'), chat)).data.report).toEqual({
        charts: {
          sales: [
            {
              type: 'image',
              fileId: expect.any(String),
              name: 'sales.png',
              mediaType: 'image/png',
              width: 40,
              height: 30,
            },
          ],
        },
      });
      expect(requests[1].messages.at(-1)).toMatchObject({
        role: 'tool',
        images: [{ mediaType: 'image/png', bytes: CHART }],
      });
      expect(await stored(chat)).toEqual([{ name: 'sales.png' }]);
      const seen = JSON.stringify([await person.conversation(chat), office.host.logs]);
      expect(seen).not.toContain(CHART.toString('base64').slice(0, 60));

      await resultOf(call('narrow'));
      expect(bytesIn(requests.at(-1))).toEqual([CHART]);
    });

    it('may be the answer of a route', async () => {
      expect((await resultOf({ tool: 'api.charts.chart', input: {} })).data).toMatchObject({
        type: 'image',
        width: 40,
      });
      expect(bytesIn(requests[1])).toEqual([CHART]);
    });

    it('is replaced by a reason when it is none, too large, or one too many', async () => {
      const huge = new ToolImage(Buffer.alloc(11 * 1024 * 1024));
      const unknown = () => ToolImage.ofFile(randomUUID());
      const [text, cut] = [Buffer.from('Hello'), CHART.subarray(0, 60)].map(
        (b) => new ToolImage(b),
      );
      returned = () => [
        text,
        cut,
        huge,
        ...Array.from({ length: 5 }, unknown),
        new ToolImage(CHART),
      ];
      const { data } = await resultOf(call('draw'));
      expect(data.map(({ note }) => note)).toEqual(
        [/no PNG/, /damaged/, /10 MB/, ...Array(5).fill(/no image with that id/), /8 images/].map(
          (words) => expect.stringMatching(words),
        ),
      );
      expect(requests[1].images).toEqual([]);
    });

    it('outlasts a pause, and comes from an approved call on another node', async () => {
      const first = png();
      returned = () => new ToolImage(first);
      replies.push({ calls: [call('draw'), call('paint')] });
      const { chat, turn } = await person.ask();
      const rows = await office.host.database.query(
        'SELECT t::text FROM nhai.turns t WHERE conversation_id = $1',
        [chat],
      );
      expect(JSON.stringify(rows)).not.toContain(first.toString('base64').slice(0, 60));
      const node = await office.startNode();
      try {
        await person.on(node).decide(chat, turn.approval, 'approve');
      } finally {
        await node.close();
      }
      expect(bytesIn(requests[1])).toEqual([first, CHART]);
    });

    it('does not fail the turn of a model that refuses it', async () => {
      returned = () => new ToolImage(CHART);
      replies.push({ calls: [call('draw')] }, { status: 400 }, 'I cannot see it.');
      expect((await person.ask()).turn.text).toBe('I cannot see it.');
      expect(requests[2].images).toEqual([]);
      expect(requests[2].messages.at(-1).text).toContain('your provider has refused it');
    });

    it('is named in words to a model that takes none, or has no room for it', async () => {
      returned = () => [1, 2, 3, 4].map(() => new ToolImage(LARGE));
      for (const [agentId, shown, words] of [
        ['blind', 0, 'you cannot see images'],
        ['small', 2, 'for lack of room'],
      ] as const) {
        model.script({ calls: [call('draw')] }, 'Done.');
        expect((await person.ask('Draw.', { agentId })).turn.text).toBe('Done.');
        expect(model.requests.at(-1)?.images).toHaveLength(shown);
        expect(model.requests.at(-1)?.messages.at(-1)?.text).toContain(words);
      }
    });

    it('goes to an MCP client as image content', async () => {
      returned = () => ({ chart: new ToolImage(CHART) });
      const client = new Client({ name: 'test', version: '1' });
      const requestInit = { headers: { authorization: `Bearer ${person.mcpClient.token}` } };
      await client.connect(
        new StreamableHTTPClientTransport(new URL(`${person.baseUrl}/mcp`), { requestInit }),
      );
      const result = await client
        .callTool({ name: 'test_draw', arguments: {} })
        .finally(() => client.close());
      expect(result).toMatchObject({
        content: [
          { type: 'text' },
          { type: 'image', mimeType: 'image/png', data: CHART.toString('base64') },
        ],
        structuredContent: { chart: { type: 'image', width: 40 } },
      });
    });

    it("is shown in a run, and a confidential one is no file for the thread's readers or other calls", async () => {
      const invoice = office.invoice();
      const show = ({ results }) => ({
        calls: [{ tool: 'invoices.show', input: { fileId: results[0].data.fileId } }],
      });
      invoice.script({ calls: [{ tool: 'invoices.scan', input: {} }] }, show);
      await invoice.run();
      expect(bytesIn(invoice.requests[2])).toEqual([CHART]);
      const [scanned, shown] = invoice.requests[2].results;
      expect(shown.data.omitted).toBe(true);
      const path = `conversations/${await invoice.threadOf()}/files/${scanned.data.fileId}`;
      expect((await invoice.reader.get(path)).body.code).toBe('assistant-file-not-found');
    });
  });

  describe('the images of a chat', () => {
    it('are sent again up to a bound, and the older half is then named instead', async () => {
      const { chat, fileId, send } = await withFile(person, 'a.png', CHART);
      for (let turn = 0; turn < 11; turn++) await send();
      expect(requests.map(({ images }) => images.length)).toEqual([
        1, 2, 3, 4, 5, 6, 7, 8, 9, 5, 6,
      ]);
      expect(requests[9].messages[0].text).toContain(`${fileId} is not shown, for lack of room`);
      expect(requests[10].messages.slice(0, 18)).toEqual(requests[9].messages.slice(0, 18));

      await office.host.database.query('DELETE FROM nhai.files WHERE id = $1', [fileId]);
      expect((await person.send(chat)).text).toBe('Done.');
      expect(requests.at(-1).images).toEqual([]);
      expect(requests.at(-1).messages.at(-3).text).toContain('has been deleted');
    });

    it('count by their pixels where the provider reports nothing', async () => {
      const tokens: number[] = [];
      for (const image of [png({ padding: 500_000 }), png({ width: 1500, height: 1000 })]) {
        replies.push({ text: 'Black.', usage: null });
        tokens.push(
          (await (await withFile(person, 'a.png', image)).send()).outcome.usage.inputTokens,
        );
      }
      expect(Math.abs(tokens[1] - tokens[0] - (2000 - 258))).toBeLessThan(20);
    });
  });

  describe('context.files', () => {
    it('has what was sent in this conversation, and nothing else', async () => {
      const [mine, other] = [
        await withFile(person, 'a.csv', SHEET),
        await withFile(person, 'b.csv', SHEET),
      ];
      const unsent = await uploadTo(person, mine.chat, 'c.png', CHART);
      await mine.send();
      await other.send();
      expect((await resultOf(call('list'), mine.chat)).data).toEqual([
        { id: mine.fileId, name: 'a.csv', mediaType: 'text/csv', size: SHEET.length },
      ]);
      expect((await resultOf(call('text', { fileId: mine.fileId }), mine.chat)).data).toContain(
        'Ada;007',
      );
      for (const fileId of [other.fileId, unsent, 'a.csv', ''])
        expect((await resultOf(call('text', { fileId }), mine.chat)).code).toBe(
          'assistant-file-not-found',
        );

      await person.send(mine.chat, 'Here.', { fileIds: [unsent] });
      expect((await resultOf(call('text', { fileId: unsent }), mine.chat)).message).toContain(
        'is an image',
      );
    });
  });
});

// It has one session, so whatever took a second connection inside a transaction would hang.
describe('on PGlite', () => {
  let host: Host;
  beforeAll(async () => {
    const storage = embeddedStorage();
    host = await startHost({
      database: { url: storage.url },
      providers: [Tools],
      options: { storage, agents: [{ ...testAgent, plans: true }] },
    });
  });
  afterAll(() => host.close());

  it('a plan reads a file in its checks, previews and steps, and returns an image', async () => {
    const person = host.person();
    const { chat, fileId, send } = await withFile(person, 'a.csv', SHEET);
    host.model.script(
      { calls: [call('declared', { fileId }), call('rehearsed', { fileId })] },
      'Done.',
    );
    const { approval } = await send();
    expect(approval.steps).toHaveLength(2);
    expect(JSON.stringify(approval.steps[0])).toMatch(/a\.csv.*Ada;007|Ada;007.*a\.csv/);

    expect((await person.decide(chat, approval, 'approve')).text).toBe('Done.');
    expect(host.model.requests[1].results).toMatchObject([
      { data: expect.stringContaining('Ada;007') },
      { data: { isSame: true, bytes: { data: SHEET }, chart: { type: 'image' } } },
    ]);
    expect(bytesIn(host.model.requests[1])).toEqual([CHART]);
  });
});
