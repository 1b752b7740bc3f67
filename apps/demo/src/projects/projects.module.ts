import { Module } from '@nestjs/common';
import { ExportsController } from './exports.controller.js';
import { IssuesRepository } from './issues.repository.js';
import { OpenProjectsContext } from './open-projects.context.js';
import { OpenProjects } from './open-projects.set.js';
import { ProjectEffects } from './project.effects.js';
import { ProjectPresenters } from './project.presenters.js';
import { ProjectSubjects } from './project.subjects.js';
import { ProjectTools } from './project.tools.js';
import { ProjectsController } from './projects.controller.js';
import { ProjectsRepository } from './projects.repository.js';
import { SchemaRepository } from './schema.repository.js';

@Module({
  controllers: [ExportsController, ProjectsController],
  providers: [
    ProjectsRepository,
    SchemaRepository,
    ProjectSubjects,
    ProjectTools,
    ProjectPresenters,
    ProjectEffects,
    IssuesRepository,
    OpenProjects,
    OpenProjectsContext,
  ],
})
export class ProjectsModule {}
