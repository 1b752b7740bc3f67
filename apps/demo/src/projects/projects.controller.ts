import {
  Body,
  Controller,
  ForbiddenException,
  Get,
  HttpCode,
  NotFoundException,
  Param,
  Patch,
  Post,
  Put,
  UseGuards,
} from '@nestjs/common';
import { IsIn, Length, Matches } from 'class-validator';
import { AgentRuns, type Role } from 'nest-assistant';
import { type Person, personWithId } from '../people/people.js';
import { SignedIn, SignedInGuard } from '../people/signed-in.guard.js';
import { IssuesRepository } from './issues.repository.js';
import { type Project, PROJECT_STATUSES, type ProjectStatus } from './project.entity.js';
import { ProjectsRepository, type ProjectView } from './projects.repository.js';

const ROLES: Role[] = ['reader', 'participant', 'approver'];
const MAX_LISTED = 100;

class CreateProjectDto {
  @Length(1, 200)
  @Matches(/^\P{Cc}*$/u, { message: 'name must be one line of text' })
  name!: string;
}

class ReportIssueDto {
  @Length(1, 2000)
  @Matches(/^[^\0]*$/, { message: 'title must be text' })
  title!: string;
}

class ChangeStatusDto {
  @IsIn(PROJECT_STATUSES)
  status!: ProjectStatus;
}

class SetRoleDto {
  @IsIn([...ROLES, null])
  role!: Role | null;
}

@Controller('api/demo/projects')
@UseGuards(SignedInGuard)
export class ProjectsController {
  constructor(
    private readonly projects: ProjectsRepository,
    private readonly issues: IssuesRepository,
    private readonly runs: AgentRuns,
  ) {}

  @Get()
  async list(@SignedIn() person: Person): Promise<ProjectView[]> {
    return this.projects.withNotes(await this.projects.search(person.id, '', MAX_LISTED));
  }

  @Post()
  async create(@Body() { name }: CreateProjectDto): Promise<{ id: string }> {
    return { id: await this.projects.create(name) };
  }

  @Get(':id')
  async get(@SignedIn() person: Person, @Param('id') id: string): Promise<ProjectView | undefined> {
    const [view] = await this.projects.withNotes([await this.require(person, id, 'reader')]);
    return view;
  }

  @Patch(':id')
  async changeStatus(
    @SignedIn() person: Person,
    @Param('id') id: string,
    @Body() { status }: ChangeStatusDto,
  ): Promise<ProjectView | undefined> {
    await this.require(person, id, 'participant');
    await this.projects.setStatus(id, status);
    return this.get(person, id);
  }

  @Put(':id/members/:user')
  async setRole(
    @SignedIn() person: Person,
    @Param('id') id: string,
    @Param('user') user: string,
    @Body() { role }: SetRoleDto,
  ): Promise<{ role: Role | null }> {
    await this.require(person, id, 'approver');
    if (!personWithId(user)) throw new NotFoundException('There is no such person.');
    await this.projects.setRole(id, user, role);
    await this.runs.refreshMembers({ type: 'project', id });
    return { role };
  }

  @Post(':id/issues')
  @HttpCode(202)
  async reportIssue(
    @SignedIn() person: Person,
    @Param('id') id: string,
    @Body() { title }: ReportIssueDto,
  ): Promise<void> {
    await this.require(person, id, 'participant');
    await this.issues.report(id, title, person.id);
  }

  private async require(person: Person, id: string, needed: Role): Promise<Project> {
    const [project] = /^[\w-]+$/.test(id) ? await this.projects.findByIds([id]) : [];
    const role = person.permissions.includes('admin') ? 'approver' : project?.roles[person.id];
    if (!project || !role) throw new NotFoundException('There is no such project.');
    if (ROLES.indexOf(role) < ROLES.indexOf(needed))
      throw new ForbiddenException(`This takes the role ${needed}.`);
    return project;
  }
}
