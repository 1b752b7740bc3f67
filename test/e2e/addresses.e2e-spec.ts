import { Controller, Get, Module, VersioningType } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { AssistantModule } from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import { ADAPTER, hostOptions, newAdapter, startHost, testAgent } from '../support/host.js';
import { JWT_SECRET, Person } from '../support/person.js';
import { createHostDatabase } from '../support/postgres.js';
import { signed } from '../support/webhook.js';
import { SECRET, webhook } from './fixtures/invoice-webhook.js';
import { invoicing } from './fixtures/office-invoices.js';
import { clerk } from './fixtures/office.js';

@Controller('own')
class OwnController {
  @Get() get() {}
}

const documentOf = (app) => SwaggerModule.createDocument(app, new DocumentBuilder().build());

let database;
beforeAll(async () => (database = await createHostDatabase()));
afterAll(() => database.drop());

test.each([
  ['/', [], undefined, '/api/assistant'],
  ['api', ['/', 'health'], undefined, '/api/assistant'],
  ['/api/v2/', [], undefined, '/api/v2/assistant'],
  ['v1', ['api/assistant/{*rest}'], undefined, '/api/assistant'],
  ['v1', [], '/api/assistant', '/v1/api/assistant'],
  ['v1', ['ai/{*rest}'], 'ai', '/ai'],
])(
  'with the prefix %s, except for %j, and the basePath %s, the routes are at %s',
  async (prefix, exclude, basePath, path) => {
    let document;
    const host = await startHost({
      database,
      options: { basePath, workers: false, console: { path: '/assistant' } },
      configure(app) {
        app.setGlobalPrefix(prefix, { exclude });
        app.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
        document = documentOf(app);
      },
    });
    const status = await new Person(host.origin + path, {}).get('status');
    const page = await (await fetch(`${host.origin}/assistant/inbox`)).text();
    await host.close();

    expect(status.status).toBe(200);
    expect(Object.keys(document.paths)).toContain(`${path}/status`);
    expect(page.replaceAll('&#34;', '"')).toContain(`"apiPath":"${path}"`);
    expect(host.logs).toContain(
      `The API is at ${path}, the console at /assistant and the hub at /hub/assistant Assistant`,
    );
  },
);

describe('an application from NestFactory, behind a prefix and a proxy', () => {
  let app, document, person: Person;

  beforeAll(async () => {
    const useFactory = () =>
      hostOptions(database.url, new ScriptedModel(), {
        agents: [testAgent, clerk('clerk', { triggers: [webhook] })],
        auth: { jwt: { secret: JWT_SECRET, issuer: 'https://issuer.example' } },
        mcp: { server: { audience: 'mcp' } },
        policies: { finance: () => false },
        openApi: false,
        workers: false,
      });
    @Module({
      imports: [AssistantModule.forRootAsync({ useFactory })],
      providers: invoicing().providers,
      controllers: [OwnController],
    })
    class AppModule {}
    const adapter = await newAdapter(ADAPTER, { trustProxy: true });
    const settings = { logger: false as const, abortOnError: false, forceCloseConnections: true };
    app = await (adapter
      ? NestFactory.create(AppModule, adapter, settings)
      : NestFactory.create(AppModule, settings));
    if (!adapter) app.set('trust proxy', true);
    app.setGlobalPrefix('api');
    document = documentOf(app);
    await app.listen(0, '127.0.0.1');
    person = new Person(`${await app.getUrl()}/api/assistant`, { iss: 'https://issuer.example' });
  });
  afterAll(() => app.close());

  test('can keep the routes and their schemas out of its Swagger document', () => {
    expect(Object.keys(document.paths)).toEqual(['/api/own']);
    expect(document.components.schemas).toEqual({});
  });

  test('tells an MCP client the address that the proxy was asked for', async () => {
    const headers = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'app.example' };
    const root = new Person(await app.getUrl(), null);
    for (const path of [
      '.well-known/oauth-protected-resource/api/assistant/mcp',
      'api/assistant/mcp/.well-known/oauth-protected-resource',
    ])
      expect((await root.get(path, headers)).body.resource).toBe(
        'https://app.example/api/assistant/mcp',
      );
  });

  test("checks a webhook's exact bytes", async () => {
    const body = '{ "invoiceId":  7 }';
    const deliver = async (sent) =>
      (await person.post('triggers/edi', sent, signed(body, SECRET))).body.code;
    expect(await deliver(body)).toBe('assistant-webhook-payload-invalid');
    expect(await deliver('{"invoiceId":7}')).toMatch(/signature/);
  });
});
