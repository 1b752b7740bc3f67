// An application with two collections, on the built package. `GET /load` fills one from the corpus.
import { NestFactory } from '@nestjs/core';
import { AssistantModule, Knowledge, permission, SubjectType } from 'nest-assistant';
import { mapAtOnce, range } from '../support/figures.js';
import { documentAt } from './corpus.js';

const PROJECTS = 1000;

/** `few` has a role on one project in a hundred, and anyone else on all. */
class Projects {
  load = async (ids) => ids.map((id) => ({ id, displayName: id }));
  roles = async (actor, subjects) =>
    new Map(
      subjects
        .filter(({ id }) => actor.id !== 'few' || id % 100 === 0)
        .map(({ id }) => [id, 'reader']),
    );
}
SubjectType('project')(Projects);

const assistant = AssistantModule.forRoot({
  auth: { jwt: { secret: process.env.JWT_SECRET } },
  storage: { url: process.env.DATABASE_URL, runMigrations: true },
  policies: { 'app.assistant.access': () => true, 'app.assistant.admin': permission('admin') },
  chatProfiles: { default: { model: 'openai:mock' } },
  limits: { maxRequestsPerMinutePerActor: 1e6 },
  knowledge: { collections: ['short', 'long'].map((id) => ({ id, description: 'Made up.' })) },
});

const app = await NestFactory.create(
  { module: class AppModule {}, imports: [assistant], providers: [Projects] },
  { logger: ['warn', 'error'] },
);
app.use('/load', async ({ query: { collection, from, count } }, response) => {
  await mapAtOnce(range(Number(count)), 4, (index) => {
    const number = Number(from) + index;
    const subject = { type: 'project', id: number % PROJECTS };
    const document = { ...documentAt(number, collection === 'long'), subject };
    return app.get(Knowledge).put(collection, document);
  });
  response.end();
});
// The benchmark is silent for long while it works out the plain ranking.
app.getHttpServer().keepAliveTimeout = 600_000;
await app.listen(0, '127.0.0.1');
console.log(await app.getUrl());
