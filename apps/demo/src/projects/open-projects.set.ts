import { Injectable } from '@nestjs/common';
import type { SubjectReference, SubjectSet } from 'nest-assistant';
import { ProjectsRepository } from './projects.repository.js';

/** What an administrator can choose for a schedule: one run for each project that is not done. */
@Injectable()
export class OpenProjects implements SubjectSet {
  constructor(private readonly projects: ProjectsRepository) {}

  async list(): Promise<SubjectReference[]> {
    return (await this.projects.findOpenIds()).map((id) => ({ type: 'project', id }));
  }
}
