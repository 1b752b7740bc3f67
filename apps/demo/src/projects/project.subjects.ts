import { Injectable } from '@nestjs/common';
import {
  type Actor,
  type Role,
  type Subject,
  type SubjectResolver,
  SubjectType,
} from 'nest-assistant';
import { Project } from './project.entity.js';
import { ProjectsRepository } from './projects.repository.js';

type ProjectSubject = Subject & Pick<Project, 'roles'>;

@Injectable()
@SubjectType('project', {
  name: { en: 'Project', nl: 'Project' },
  plural: { en: 'Projects', nl: 'Projecten' },
  entity: Project,
})
export class ProjectSubjects implements SubjectResolver<ProjectSubject> {
  constructor(private readonly projects: ProjectsRepository) {}

  async load(ids: string[]): Promise<ProjectSubject[]> {
    const projects = await this.projects.findByIds(ids);
    return projects.map(({ id, name, version, roles }) => ({
      id,
      displayName: name,
      version,
      roles,
    }));
  }

  async roles(actor: Actor, subjects: ProjectSubject[]): Promise<Map<string, Role>> {
    return new Map(
      subjects.flatMap(({ id, roles }) => {
        const role = roles[actor.id];
        return role ? [[id, role] as const] : [];
      }),
    );
  }
}
