import { z } from 'zod';
import {
  AdminController,
  Author,
  CurrentAuthor,
  IsOperator,
  People,
  shownTo,
  withAuthorNames,
} from '../../governance/index.js';
import { CurrentCaller, Endpoint, UncheckedBody, ValidQuery } from '../../http/index.js';
import { type Caller, localize } from '../../platform/index.js';
import { ToolCatalog } from '../../tools/index.js';
import {
  type AdminChoices,
  adminChoicesSchema,
  type AdminTool,
  adminToolSchema,
  type ApplicationContext,
  applicationContextSchema,
  type ContextChange,
} from '../../wire.js';
import {
  ApplicationContexts,
  contextChangeSchema,
} from '../configuration/application-context.service.js';
import { ToolProblems } from '../store/tool-problems.repository.js';
import { AgentChoices } from './agent-choices.service.js';
import { VersionsDto } from './versions.dto.js';

/** What all agents share: the code's choices and tools, and the application context. */
@AdminController('Administration')
export class AdminSetupController {
  constructor(
    private readonly choices: AgentChoices,
    private readonly catalog: ToolCatalog,
    private readonly problems: ToolProblems,
    private readonly context: ApplicationContexts,
    private readonly people: People,
  ) {}

  @Endpoint('GET choices', {
    id: 'getChoices',
    summary: "What the code offers for an agent's fields.",
    answers: { 200: adminChoicesSchema },
  })
  getChoices(): AdminChoices {
    return this.choices.offered;
  }

  @Endpoint('GET tools', {
    id: 'listTools',
    summary: 'The tools that agents can select.',
    answers: { 200: z.array(adminToolSchema) },
  })
  async listTools(@CurrentCaller() { locale }: Caller): Promise<AdminTool[]> {
    const selectable = this.catalog.tools.filter(({ exposure }) => exposure.includes('agent'));
    const problems = await this.problems.of(selectable.map(({ offer }) => offer));
    return selectable.map(({ id, displayName, effect, description, source, limitation }) => ({
      id,
      displayName: displayName && localize(displayName, locale),
      source: source.name,
      effect,
      description,
      problem: problems.get(id),
      limitation,
    }));
  }

  @Endpoint('GET context', {
    id: 'getContext',
    summary: 'The application context.',
    answers: { 200: applicationContextSchema },
  })
  async getContext(@IsOperator() isOperator: boolean): Promise<ApplicationContext> {
    return shownTo(isOperator, await this.context.latest());
  }

  @Endpoint('PUT context', {
    id: 'saveContext',
    summary: 'Save the application context.',
    answers: { 200: applicationContextSchema },
    refusals: [409],
  })
  saveContext(
    @CurrentAuthor() author: Author,
    @UncheckedBody<ContextChange>(contextChangeSchema) body: Record<string, unknown>,
  ): Promise<ApplicationContext> {
    return this.context.save(author, body);
  }

  @Endpoint('GET context/versions', {
    id: 'listContextVersions',
    summary: 'The versions of the application context.',
    answers: { 200: z.array(applicationContextSchema) },
  })
  async listContextVersions(
    @IsOperator() isOperator: boolean,
    @ValidQuery() query: VersionsDto,
  ): Promise<ApplicationContext[]> {
    return withAuthorNames(this.people, isOperator, await this.context.versions(query));
  }
}
