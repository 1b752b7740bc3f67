import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { SERVICE_ACCOUNT } from '../people/people.js';
import { Note, Project } from './project.entity.js';
import { newProject } from './projects.repository.js';

const TABLES = `
  CREATE TABLE IF NOT EXISTS demo_projects (
    id text PRIMARY KEY,
    name text NOT NULL,
    status text NOT NULL,
    version integer NOT NULL,
    budget integer NOT NULL,
    roles jsonb NOT NULL
  );
  CREATE TABLE IF NOT EXISTS demo_notes (
    id serial PRIMARY KEY,
    "projectId" text NOT NULL REFERENCES demo_projects,
    "authorId" text NOT NULL,
    text text NOT NULL
  );
  CREATE INDEX IF NOT EXISTS demo_notes_of_project ON demo_notes ("projectId");
  CREATE TABLE IF NOT EXISTS demo_issues (
    id serial PRIMARY KEY,
    "projectId" text NOT NULL REFERENCES demo_projects,
    "reporterId" text NOT NULL,
    title text NOT NULL
  );`;

const SAMPLE_PROJECTS: Project[] = [
  newProject('Apollo', { id: 'p1' }),
  newProject('Borealis', { id: 'p2', status: 'on-hold', budget: 120_000 }),
  newProject('Cascade', { id: 'p3', status: 'done', budget: 16_500 }),
];

const SAMPLE_NOTES = [
  {
    projectId: 'p2',
    authorId: 'lead',
    text: 'Waiting for the supplier to confirm a delivery date.',
  },
  { projectId: 'p3', authorId: 'deputy', text: 'Handed over to the client.' },
];

/** Makes and fills the demo's own tables. Nodes that start together take turns on a lock. */
@Injectable()
export class SchemaRepository implements OnModuleInit {
  constructor(private readonly dataSource: DataSource) {}

  async onModuleInit(): Promise<void> {
    await this.dataSource.transaction(async (tx) => {
      await tx.query("SELECT pg_advisory_xact_lock(hashtext('nest-assistant demo'))");
      await tx.query(TABLES);
      // Projects that an earlier version of the demo made have no role for the service account.
      await tx.query(
        `UPDATE demo_projects SET roles = roles || jsonb_build_object($1::text, $2::text)
         WHERE NOT roles ? $1`,
        [SERVICE_ACCOUNT.id, SERVICE_ACCOUNT.role],
      );
      if (await tx.exists(Project)) return;
      await tx.insert(Project, SAMPLE_PROJECTS);
      await tx.insert(Note, structuredClone(SAMPLE_NOTES));
    });
  }
}
