import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Role } from 'nest-assistant';
import { DataSource, type EntityManager } from 'typeorm';
import { ACCOUNTS } from '../people/people.js';
import { Note, Project, type ProjectStatus } from './project.entity.js';

const INITIAL_BUDGET = 48_250;

export interface ProjectView extends Pick<Project, 'id' | 'name' | 'status' | 'version'> {
  notes: { text: string }[];
}

export function newProject(name: string, given: Partial<Project> = {}): Project {
  const roles = Object.fromEntries(ACCOUNTS.flatMap(({ id, role }) => (role ? [[id, role]] : [])));
  const initial = {
    id: randomUUID(),
    name,
    status: 'active',
    version: 1,
    budget: INITIAL_BUDGET,
    roles,
  };
  return Object.assign(new Project(), initial, given);
}

@Injectable()
export class ProjectsRepository {
  constructor(private readonly dataSource: DataSource) {}

  async create(name: string): Promise<string> {
    const project = newProject(name);
    await this.dataSource.manager.insert(Project, project);
    return project.id;
  }

  findByIds(ids: string[]): Promise<Project[]> {
    return this.dataSource.query('SELECT * FROM demo_projects WHERE id = ANY ($1)', [ids]);
  }

  /** Among those on which the person has a role. */
  search(personId: string, query: string, limit: number): Promise<Project[]> {
    return this.dataSource.query(
      `SELECT * FROM demo_projects WHERE roles ? $1 AND strpos(lower(name), lower($2)) > 0
       ORDER BY name, id LIMIT $3`,
      [personId, query.trim(), limit],
    );
  }

  async findOpenIds(limit: number | null = null): Promise<string[]> {
    const projects = await this.dataSource.query<Project[]>(
      "SELECT id FROM demo_projects WHERE status <> 'done' ORDER BY name, id LIMIT $1",
      [limit],
    );
    return projects.map(({ id }) => id);
  }

  async withNotes(projects: Project[]): Promise<ProjectView[]> {
    const notes = await this.dataSource.query<Note[]>(
      'SELECT * FROM demo_notes WHERE "projectId" = ANY ($1) ORDER BY id',
      [projects.map(({ id }) => id)],
    );
    return projects.map(({ id, name, status, version }) => {
      const own = notes.filter(({ projectId }) => projectId === id);
      return { id, name, status, version, notes: own.map(({ text }) => ({ text })) };
    });
  }

  /** Gives the note's id. */
  async addNote(note: Omit<Note, 'id'>, tx: EntityManager): Promise<number> {
    const { identifiers } = await tx.insert(Note, note);
    return (identifiers as [Pick<Note, 'id'>])[0].id;
  }

  /** False if it is gone already. */
  async removeNote(id: number, tx: EntityManager): Promise<boolean> {
    return (await tx.delete(Note, id)).affected === 1;
  }

  /** Nobody else can change the project until `tx` ends. */
  lock(id: string, tx: EntityManager): Promise<Project> {
    return tx.findOneOrFail(Project, { where: { id }, lock: { mode: 'pessimistic_write' } });
  }

  /** False if the project no longer has `expectedVersion`. Nothing is then changed. */
  async setStatus(
    id: string,
    status: ProjectStatus,
    tx = this.dataSource.manager,
    expectedVersion?: string | number,
  ): Promise<boolean> {
    const [, count] = await tx.query<[unknown, number]>(
      `UPDATE demo_projects SET status = $2, version = version + (status <> $2)::int
       WHERE id = $1 AND version = coalesce($3, version)`,
      [id, status, expectedVersion],
    );
    return count > 0;
  }

  async setRole(id: string, personId: string, role: Role | null): Promise<void> {
    await this.dataSource.query(
      'UPDATE demo_projects SET roles = jsonb_strip_nulls(roles || $2::jsonb) WHERE id = $1',
      [id, JSON.stringify({ [personId]: role })],
    );
  }
}
