import { Injectable } from '@nestjs/common';
import {
  type Actor,
  type Member,
  type Role,
  type Subject,
  type SubjectResolver,
  SubjectType,
} from 'nest-assistant';
import { Project } from './project.entity.js';
import { ProjectsRepository } from './projects.repository.js';

type ProjectSubject = Subject & Pick<Project, 'roles'>;

function asSubject({ id, name, version, roles }: Project): ProjectSubject {
  return { id, displayName: name, version, roles };
}

@Injectable()
@SubjectType('project', {
  name: { en: 'Project', nl: 'Project' },
  plural: { en: 'Projects', nl: 'Projecten' },
  entity: Project,
  link: '/project.html?id={id}',
})
export class ProjectSubjects implements SubjectResolver<ProjectSubject> {
  constructor(private readonly projects: ProjectsRepository) {}

  async load(ids: string[]): Promise<ProjectSubject[]> {
    return (await this.projects.findByIds(ids)).map(asSubject);
  }

  async roles(actor: Actor, subjects: ProjectSubject[]): Promise<Map<string, Role>> {
    return new Map(
      subjects.flatMap(({ id, roles }) => {
        const role = roles[actor.id];
        return role ? [[id, role] as const] : [];
      }),
    );
  }

  async members({ roles }: ProjectSubject): Promise<Member[]> {
    return Object.entries(roles).flatMap(([actorId, role]) => (role ? [{ actorId, role }] : []));
  }

  async search(
    query: string,
    { actor, limit }: { actor: Actor; limit: number },
  ): Promise<ProjectSubject[]> {
    return (await this.projects.search(actor.id, query, limit)).map(asSubject);
  }
}
