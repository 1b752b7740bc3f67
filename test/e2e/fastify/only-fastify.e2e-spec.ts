import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import { Body, Controller, Post } from '@nestjs/common';
import { testAgent } from '../../support/host.js';
import { Person } from '../../support/person.js';
import { signed } from '../../support/webhook.js';
import { SECRET, webhook } from '../fixtures/invoice-webhook.js';
import { clerk, refusal, useOffice } from '../fixtures/office.js';

@Controller('api/assistant/own')
class OwnController {
  @Post() echo(@Body() body) {
    return body;
  }
}

let seenByGuard;
const office = useOffice('PostgreSQL', {
  controllers: [OwnController],
  options: {
    agents: [testAgent, clerk('clerk', { triggers: [webhook] })],
    knowledge: { collections: [{ id: 'help', description: 'Help.' }] },
  },
  async configure(app) {
    await app.register(import('@fastify/cookie'));
    const fastify = app.getHttpAdapter().getInstance();
    // As a plugin that keeps raw bodies does.
    fastify.addHook('preParsing', async (request, _reply, payload) => {
      if (!request.headers['x-keep-bytes']) return payload;
      request.rawBody = await buffer(payload);
      return Readable.from([request.rawBody]);
    });
    app.useGlobalGuards({
      canActivate(context) {
        const [{ body, headers }, reply] = context.getArgs();
        seenByGuard = { body, type: headers['content-type'] };
        return Boolean(reply.setCookie('seen', 'yes'));
      },
    });
  },
});

test("a subject's id may be longer than Fastify lets a parameter be", async () => {
  const id = `a/b ${'é'.repeat(250)}`;
  const { id: shortId, member, outsider } = office.invoice();
  office.invoices.set(id, { ...office.invoices.get(shortId)!, id });
  const work = `subjects/invoice/${encodeURIComponent(id)}/work`;
  expect((await member.get(work)).status).toBe(200);
  expect(await outsider.get(work)).toMatchObject(refusal(404, 'assistant-subject-not-found'));
  expect((await office.host.person(null).get(work)).status).toBe(401);
  expect((await member.get(`${work}/unknown`)).body.message).toContain('Cannot GET');
});

test('a long document may have a long id', async () => {
  const { knowledge } = office.person({ rights: ['admin'] }).client.admin;
  const id = `https://example.com/${'a'.repeat(150)}`;
  const text = 'A word. '.repeat(20_000).trim();
  await knowledge.put('help', id, { title: 'Long', text });
  expect(await knowledge.get('help', id)).toMatchObject({ id, text });
});

test("the host's guards see the body and its headers, and their cookies are sent", async () => {
  const { headers } = await office.person().post('conversations', { agentId: 'helper' });
  expect(seenByGuard).toEqual({ body: { agentId: 'helper' }, type: 'application/json' });
  expect(headers.get('set-cookie')).toContain('seen=yes');
});

test("a route of the host's below the base path keeps Fastify's parser and limit", async () => {
  const large = { text: 'a'.repeat(200_000) };
  expect((await new Person(office.host.baseUrl, null).post('own', large)).body).toEqual(large);
});

test('a JSON type with no body is no fault where a route needs none', async () => {
  const person = office.person();
  const deleted = await person.request('DELETE', `conversations/${await person.newChat()}`, '');
  expect(deleted.status).toBe(204);
});

test('a body that a hook of the host has read is still used, and held to its limit', async () => {
  const keep = { 'x-keep-bytes': 'yes' };
  const person = office.person();
  const body = `{ "invoiceId": "${office.invoice().id}" }`;
  const delivery = await person.post('triggers/edi', body, { ...signed(body, SECRET), ...keep });
  expect(delivery.status).toBe(202);
  expect((await person.post('conversations', { agentId: 'helper' }, keep)).status).toBe(201);
  expect(await person.post('conversations', { title: 'a'.repeat(200_000) }, keep)).toMatchObject(
    refusal(413, 'assistant-payload-too-large'),
  );
  await office.settle();
});
