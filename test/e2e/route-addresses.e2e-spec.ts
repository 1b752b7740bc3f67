import {
  All,
  Controller,
  Get,
  Module,
  Param,
  Req,
  Version,
  VERSION_NEUTRAL,
  VersioningType,
} from '@nestjs/common';
import { NestFactory, RouterModule } from '@nestjs/core';
import { ApiQuery } from '@nestjs/swagger';
import { AssistantModule, defineAgent, RouteTool } from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import { hostOptions, startHost, testAgent } from '../support/host.js';
import { createHostDatabase } from '../support/postgres.js';

const agents = [defineAgent({ ...testAgent, tools: ['api.*'] })];

@Controller('stock')
class StockLevelsController {
  @Get() @Version('1') old() {
    return 'one';
  }

  @Get() @Version('2') current() {
    return 'two';
  }

  @Get('health') @Version(VERSION_NEUTRAL) getHTTPHealth(@Req() request) {
    return request.originalUrl;
  }

  @Get(['bins', 'bins/:bin']) @Version(VERSION_NEUTRAL) bin(@Param('bin') bin?: string) {
    return { bin };
  }

  @Get('filter')
  @Version(VERSION_NEUTRAL)
  @ApiQuery({ name: 'where', schema: { type: 'object' } })
  @ApiQuery({ name: 'ids', type: [String] })
  filter(@Req() request) {
    return { ...request.query };
  }

  @All('any') any() {}
}

@Controller({ host: 'intranet.example.com', path: 'staff', version: VERSION_NEUTRAL })
class StaffController {
  @Get() list() {
    return 'staff';
  }
}

@Module({ controllers: [StockLevelsController, StaffController] })
class StockModule {}

const imports = [StockModule, RouterModule.register([{ path: 'warehouse', module: StockModule }])];
const routeTools = [StockLevelsController, StaffController];

/** What the model is told of these calls, on a host of their own. */
async function resultsOf(setup, ...calls: [string, object?][]) {
  const host = await startHost({ imports, options: { agents, routeTools }, ...setup });
  try {
    host.model.script(
      { calls: calls.map(([id, input = {}]) => ({ tool: `api.${id}`, input })) },
      'Done.',
    );
    await host.person().ask();
    return host.model.requests[1].results.map((result: any) => result.data ?? result.code);
  } finally {
    await host.close();
  }
}

describe.each(['express', 'fastify'])('The address of a route on %s', (adapter) => {
  it.each([
    ['the path', { type: VersioningType.URI }],
    ['a header', { type: VersioningType.HEADER, header: 'X-Version' }],
    ['the media type', { type: VersioningType.MEDIA_TYPE, key: 'v=' }],
  ])(
    'has its version in %s, with the prefix, the module and the host',
    async (_name, versioning) => {
      const configure = (app) =>
        app
          .setGlobalPrefix('rest', { exclude: ['warehouse/stock/health'] })
          .enableVersioning(versioning);
      const results = await resultsOf(
        { adapter, configure },
        ['stock-levels.old'],
        ['stock-levels.current'],
        ['stock-levels.get-http-health'],
        ['stock-levels.bin', { params: { bin: 'B4' } }],
        ['staff.list'],
        ['stock-levels.any'],
      );
      expect(results).toEqual([
        'one',
        'two',
        '/warehouse/stock/health',
        { bin: 'B4' },
        'staff',
        'ai-tool-not-authorized',
      ]);
    },
  );
});

it.each([
  ['simple', { where: '{"size":{"over":3}}', ids: 'a' }],
  ['extended', { where: { size: { over: '3' } }, ids: ['a'] }],
])('writes a nested query for the %s parser', async (parser, expected) => {
  const configure = (app) => app.enableVersioning().set('query parser', parser);
  const query = { where: { size: { over: 3 } }, ids: ['a'] };
  expect(await resultsOf({ configure }, ['stock-levels.filter', { query }])).toEqual([expected]);
});

it('names every mistake in routeTools at start-up', async () => {
  const twin = () => {
    @Controller('twin')
    class TwinController {
      @Get() list() {}
      @Get('bad') @RouteTool({ policy: 'absent', execution: 'transactional' }) bad() {}
    }
    return TwinController;
  };
  const [first, second, third, unlisted] = [twin(), twin(), twin(), twin()];
  const options = {
    agents: [defineAgent({ ...testAgent, tools: ['api.other.list', 'api.twin.absent'] })],
    routeTools: [
      { controller: first, except: ['lsit'] },
      { controller: second, only: ['list'] },
      { controller: third, only: ['list'], name: 'other' },
      unlisted,
    ],
  };
  const { message } = await startHost({ controllers: [first, second, third], options }).catch(
    (error) => error,
  );
  expect(message.split('\n').slice(1)).toEqual([
    expect.stringContaining('routeTools[0]: TwinController has no route "lsit". It has list, bad'),
    expect.stringContaining('routeTools[3]: TwinController is not among the controllers'),
    expect.stringContaining('TwinController.bad.execution: only a mutation'),
    expect.stringMatching(/"api.twin.list" is also that of .*give one of the controllers a name/),
    expect.stringContaining('the tool "api.twin.absent"'),
  ]);
});

it('starts in a process without HTTP, and says that it has no route tools', async () => {
  const database = await createHostDatabase();
  const warnings: string[] = [];
  const named = [defineAgent({ ...testAgent, tools: ['api.staff.list'] })];
  const options = hostOptions(database.url, new ScriptedModel(), { agents: named, routeTools });
  @Module({ imports: [StockModule, AssistantModule.forRoot(options)] })
  class WorkerModule {}
  const logger = { log() {}, error() {}, warn: (line) => warnings.push(line) };
  const worker = await NestFactory.createApplicationContext(WorkerModule, {
    logger,
    abortOnError: false,
  });
  await worker.close();
  await database.drop();
  expect(warnings).toContainEqual(expect.stringContaining('have no route tools'));
});
