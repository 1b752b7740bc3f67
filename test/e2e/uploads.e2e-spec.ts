import { gzipSync } from 'node:zlib';
import bodyParser from 'body-parser';
import { defineAgent } from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import { ADAPTER, type Host, startHost, testAgent } from '../support/host.js';
import { eventually } from '../support/wait.js';
import { refusal } from './fixtures/chat-turns.js';
import {
  beginUpload,
  download,
  FORM,
  FORM_END,
  formWith,
  partHead,
  PIXEL,
  upload,
  uploaded,
} from './fixtures/uploading.js';

const LIMIT = 600_000;
const TOO_LARGE = refusal(413, 'assistant-file-too-large');

let host: Host, person, chat;

beforeAll(async () => {
  const model = new ScriptedModel();
  host = await startHost({
    options: {
      limits: { maxFileBytes: LIMIT },
      chatProfiles: { default: { model }, blind: { model, images: false } },
      agents: [testAgent, defineAgent({ ...testAgent, id: 'blind', chatProfile: 'blind' })],
    },
    // The host's own parser, which would refuse every upload here as too large.
    configure(app) {
      if (ADAPTER === 'express')
        return void app.use(bodyParser.raw({ type: 'multipart/*', limit: 10 }));
      const options = { parseAs: 'buffer', bodyLimit: 10 };
      const keep = (_request, body, done) => done(null, body);
      app.getHttpAdapter().getInstance().addContentTypeParser('multipart/form-data', options, keep);
    },
  });
});
afterAll(() => host.close());
beforeEach(async () => {
  person = host.person();
  chat = await person.newChat();
});

const post = (body, headers = FORM) => person.post(`conversations/${chat}/files`, body, headers);
const rowsAre = (count) =>
  eventually(async () =>
    expect(
      await host.database.query('SELECT FROM nhai.files WHERE conversation_id = $1', [chat]),
    ).toHaveLength(count),
  );

it('a file of exactly the limit comes back as it was, and never as a page', async () => {
  const content = Buffer.from('<script>é</script>\r\n'.repeat(LIMIT / 21));
  const whole = Buffer.concat([content, Buffer.alloc(LIMIT - content.length, 'x')]);
  const file = await uploaded(person, chat, `Отчёт "1" (it's).txt`, whole);
  expect(file).toEqual({
    id: expect.any(String),
    name: `Отчёт "1" (it's).txt`,
    mediaType: 'text/plain',
    size: LIMIT,
  });
  const { bytes, headers } = await download(person, chat, file);
  expect(bytes.equals(whole)).toBe(true);
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-disposition': `attachment; filename="_____ _1_ (it's).txt"; filename*=UTF-8''%D0%9E%D1%82%D1%87%D1%91%D1%82%20%221%22%20%28it%27s%29.txt`,
    'content-security-policy': expect.stringMatching(/^sandbox;/),
    'x-content-type-options': 'nosniff',
  });

  const path = `conversations/${chat}/files/${file.id}`;
  for (const method of ['GET', 'DELETE'])
    expect((await host.person().request(method, path)).status).toBe(404);
  expect((await person.request('DELETE', path)).status).toBe(204);
  expect(await person.get(path)).toMatchObject(refusal(404, 'assistant-file-not-found'));
  expect(await host.database.query('SELECT FROM nhai.file_bytes')).toEqual([]);
});

describe('more than the limit', () => {
  it.each([1, 30_000_000])('by %i bytes is a 413 that fetch receives', async (excess) => {
    const content = Buffer.alloc(LIMIT + excess, 'x');
    expect(await upload(person, chat, 'big.txt', content)).toMatchObject(TOO_LARGE);
    await rowsAre(0);
  });

  it.each([
    ['its length', { 'content-length': 10 * LIMIT }, 0],
    ['its bytes', {}, LIMIT + 100],
  ])('is refused by %s, before the body has ended', async (_by, headers, size) => {
    const { sending, answer } = beginUpload(person, chat, headers);
    sending.write(Buffer.alloc(size, 'x'));
    expect(await answer).toMatchObject(TOO_LARGE);
    sending.destroy();
    await rowsAre(0);
  });

  it('reaches a client that sends everything first, on a connection that then closes', async () => {
    const { sending, answer } = beginUpload(person, chat, { connection: 'close' });
    const isSent = new Promise((done) => sending.end(Buffer.alloc(20_000_000), () => done(true)));
    expect([await isSent, await answer]).toMatchObject([true, TOO_LARGE]);
  });

  it('counts what is around the file too', async () => {
    const { sending, answer } = beginUpload(person, chat);
    sending.write(`\r\n--edge\r\nContent-Disposition: form-data; name="a"\r\n\r\n`);
    sending.write(Buffer.alloc(2 * LIMIT, 'x'));
    expect(await answer).toMatchObject(TOO_LARGE);
    sending.destroy();
  });
});

it.each<any[]>([
  ['is no form', '{}', { 'content-type': 'application/json' }],
  ['has no boundary', formWith('a.txt', 'a'), { 'content-type': 'multipart/form-data' }],
  ['not well-formed', ''],
  ['not well-formed', `${partHead('a.txt')}Cut off`],
  ['not well-formed', `--edge\r\n bad\r\n\r\na\r\n${FORM_END}`],
  ['has no file', `--edge\r\nContent-Disposition: form-data; name="file"\r\n\r\na\r\n${FORM_END}`],
  ['another field', `${partHead('a.txt', 'other')}a\r\n${FORM_END}`],
  ['more than one', `${partHead('a.txt')}a\r\n${formWith('b.txt', 'b')}`],
  ['more than one', `${partHead('a.txt')}${'a'.repeat(300_000)}\r\n${formWith('b.txt', 'b')}`],
])('a wrong body is refused with "%s", and leaves nothing', async (...[cause, body, headers]) => {
  expect(await post(body, headers)).toMatchObject({
    status: 400,
    body: { code: 'assistant-validation', message: expect.stringContaining(cause) },
  });
  await rowsAre(0);
});

it('a path, or an odd name, becomes a plain one', async () => {
  const names = ['../../etc/a\u202Etxt.md', 'C:\\dir\\b.txt', '..', `${'x'.repeat(500)}.csv`];
  const answers = await Promise.all(names.map((name) => post(formWith(name, 'Words.'))));
  expect(answers.map(({ body }) => body.name)).toEqual([
    'atxt.md',
    'b.txt',
    'file',
    `${'x'.repeat(195)}….csv`,
  ]);
});

it('what cannot be read, or shown to the model, is refused with its cause', async () => {
  const archive = gzipSync('Words.');
  expect(await upload(person, chat, 'a.gz', archive)).toMatchObject(
    refusal(415, 'assistant-file-type-unknown'),
  );
  await rowsAre(0);
  chat = await person.newChat('blind');
  expect(await upload(person, chat, 'a.png', PIXEL)).toMatchObject(
    refusal(422, 'assistant-images-not-supported'),
  );
  await rowsAre(0);
});

it("another site cannot upload with the person's cookies", async () => {
  const forged = { origin: 'https://elsewhere.test', cookie: 'session=1' };
  expect(await upload(person, chat, 'a.txt', 'Words.', forged)).toMatchObject(
    refusal(403, 'assistant-cross-site-request'),
  );
});

it('uploads under way hold no connection, are bounded, and leave nothing when broken off', async () => {
  const slow = Array.from({ length: 20 }, () => beginUpload(person, chat));
  await rowsAre(20);
  // They are more than the pool has connections.
  expect(await upload(person, chat, 'a.txt', 'Words.')).toMatchObject(
    refusal(429, 'assistant-too-many-files'),
  );
  const [first, ...others] = slow;
  for (const { sending } of others) sending.destroy();
  await rowsAre(1);
  first!.sending.end(`\r\n${FORM_END}`);
  expect(await first!.answer).toMatchObject({ status: 201, body: { size: 10 } });
  expect(host.logs.join('\n')).not.toContain('failed');
});

it('a person has at most 50 unsent files', async () => {
  const { id } = await uploaded(person, chat, 'a.txt', 'Words.');
  await host.database.query(
    `INSERT INTO nhai.files
    SELECT (jsonb_populate_record(file, jsonb_build_object('id', gen_random_uuid(), 'slot', free))).*
    FROM nhai.files file, generate_series(1, 50) free WHERE id = $1 AND slot <> free`,
    [id],
  );
  expect(await upload(person, chat, 'b.txt', 'Words.')).toMatchObject(
    refusal(429, 'assistant-too-many-files'),
  );
  host.model.script('Seen.');
  await person.send(chat, '', { fileIds: [id] });
  expect((await upload(person, chat, 'b.txt', 'Words.')).status).toBe(201);
});
