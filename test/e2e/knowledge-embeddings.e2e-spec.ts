import { Embeddings } from '@langchain/core/embeddings';
import { Injectable } from '@nestjs/common';
import { Knowledge, SubjectType } from 'nest-assistant';
import { DataSource } from 'typeorm';
import { startHost } from '../support/host.js';
import { startPgvector } from '../support/postgres-server/pgvector.js';
import { eventually, never } from '../support/wait.js';

const HOUR = 60 * 60_000;
const MEANINGS = [/refund|money back/g, /parcel|package/g, /password|sign in/g];

/** Knows three meanings. `turn` makes it another model with the same dimensions. */
class Meanings extends Embeddings {
  readonly embedded: string[] = [];
  fault?: (texts: string[]) => unknown;

  constructor(
    private readonly turn = 0,
    private readonly padding = 0,
  ) {
    super({});
  }

  async embedDocuments(texts) {
    await this.fault?.(texts);
    this.embedded.push(...texts);
    return texts.map((text) => this.vectorOf(text));
  }

  async embedQuery(text) {
    await this.fault?.([text]);
    return this.vectorOf(text);
  }

  private vectorOf(text) {
    const counts = MEANINGS.map((meaning) => text.match(meaning)?.length ?? 0);
    const vector = [...counts, counts.some(Boolean) ? 0 : 1, ...Array(this.padding).fill(0)];
    return [...vector.slice(this.turn), ...vector.slice(0, this.turn)];
  }
}

/** Each person has a role on the case with their own id. */
@Injectable()
@SubjectType('case')
class Cases {
  async load(ids) {
    return ids.map((id) => ({ id, displayName: id }));
  }
  async roles(actor) {
    return new Map<string, any>([[actor.id, 'reader']]);
  }
}

const collections = ['help', 'cases', 'jobs'].map((id) => ({ id, description: 'For the tests.' }));
let server, host, model: Meanings;

async function restart(next: Meanings) {
  await host?.close();
  model = next;
  const options = { knowledge: { collections, embeddings: model } };
  host = await startHost({ database: server, providers: [Cases], options });
}

beforeAll(async () => {
  server = await startPgvector();
  await restart(new Meanings());
});
afterEach(() => model && (model.fault = undefined));
afterAll(async () => {
  await host?.close();
  await server?.close();
});

const put = (collection, id, text, fields = {}, options = {}) =>
  host.app.get(Knowledge).put(collection, { id, title: 'T', text, ...fields }, options);
const search = (collection, query, claims = {}, limit = 10) =>
  host.person(claims).client.knowledge.search(collection, { query, limit });
const found = async (...given: Parameters<typeof search>) =>
  (await search(...given)).map(({ documentId }) => documentId);
const failing = () => Promise.reject(new Error('The provider says: secret refund.'));

describe('with embeddings', () => {
  it('finds by meaning, with the passage that has it, and puts first what both rankings have', async () => {
    await put(
      'help',
      'meaning',
      `${'Other things. '.repeat(80)}\n\n${'A refund is quick. '.repeat(30)}`,
    );
    await put('help', 'words', 'Money, money, money, back, back, back: a parcel.');
    await put(
      'help',
      'both',
      'You get your money back with the parcel, in the end, after some time.',
    );
    await put('help', 'neither', 'A password.');
    await eventually(async () =>
      expect(await found('help', 'money back')).toEqual(['both', 'words', 'meaning']),
    );
    expect((await search('help', 'money back'))[2].text).toMatch(/^A refund is quick/);
  });

  it('embeds nothing anew for the same document, and forgets one that has changed', async () => {
    await put('help', 'same', 'The password.');
    await host.drain();
    const count = model.embedded.length;
    await put('help', 'same', 'The password.');
    await host.drain();
    expect(model.embedded).toHaveLength(count);
    await put('help', 'same', 'Nothing.');
    expect(await found('help', 'sign in')).toEqual(['neither']);
  });

  it('applies the tenant and the role before the cut', async () => {
    const on = (id) => ({ subject: { type: 'case', id }, tenantId: 'north' });
    for (let n = 0; n < 60; n++) await put('cases', `hidden${n}`, 'package', on('them'));
    await put('cases', 'abroad', 'package', { tenantId: 'south' });
    await put('cases', 'far', 'package password password', on('me'));
    await put('cases', 'near', 'package password', on('me'));
    await host.drain();
    expect(await found('cases', 'parcel', { sub: 'me', tenant_id: 'north' }, 2)).toEqual([
      'near',
      'far',
    ]);
  });

  it("embeds what the host's transaction has put, once that commits", async () => {
    const source = await new DataSource({ type: 'postgres', url: server.url }).initialize();
    await source
      .transaction((tx) => put('jobs', 'committed', 'password', {}, { tx }))
      .finally(() => source.destroy());
    await eventually(async () => expect(await found('jobs', 'sign in')).toEqual(['committed']));
  });

  it('goes by words while the provider fails or hangs, and catches up later', async () => {
    model.fault = failing;
    await put('jobs', 'late', 'refund');
    await put('jobs', 'refused', 'refund poison');
    await host.drain();
    expect([await found('jobs', 'refund'), await found('jobs', 'money back')]).toEqual([
      ['late', 'refused'],
      [],
    ]);
    model.fault = never;
    expect(await found('jobs', 'poison')).toEqual(['refused']);

    model.fault = (texts) => texts.join().includes('poison') && failing();
    await host.clock.advance(HOUR);
    await host.drain();
    expect(await found('jobs', 'money back')).toEqual(['late']);
    expect(host.logs.join()).toContain('Embedding documents');
    expect(host.logs.join()).not.toContain('secret');
  });

  it('finishes after a restart what was under way, and nothing else', async () => {
    await host.app.get(Knowledge).remove('jobs', 'refused');
    let calls = 0;
    model.fault = () => (calls += 1) > 1 && never();
    await put(
      'jobs',
      'long',
      `${`${'word '.repeat(200)}\n\n`.repeat(65)}${'package '.repeat(100)}`,
    );
    await eventually(() => expect(calls).toBe(2));
    await restart(new Meanings());
    await host.clock.advance(2 * HOUR);
    await host.drain();
    expect([await found('jobs', 'parcel'), model.embedded.length]).toEqual([['long'], 2]);
  });

  it.each([
    ['another model', new Meanings(1)],
    ['other dimensions', new Meanings(1, 3)],
  ])('never compares with old vectors, and embeds again, after a change to %s', async (_, next) => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    next.fault = ([text]) => text.startsWith('T\n') && released;
    await restart(next);
    expect(await found('jobs', 'package')).toEqual(['long']);
    expect(await found('jobs', 'parcel')).toEqual([]);
    release();
    await host.drain();
    expect(await found('jobs', 'parcel')).toEqual(['long']);
  });

  it('does not start where pgvector is missing and may not be added', async () => {
    await host.close();
    host = undefined;
    const source = await new DataSource({ type: 'postgres', url: server.url }).initialize();
    await source.query('DROP EXTENSION vector').finally(() => source.destroy());
    const options = {
      storage: { runMigrations: false },
      knowledge: { collections, embeddings: model },
    };
    await expect(startHost({ database: server, options })).rejects.toThrow(
      /knowledge\.embeddings: needs the extension pgvector.*CREATE EXTENSION vector/,
    );
  });
});
