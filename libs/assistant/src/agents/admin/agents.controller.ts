import { z } from 'zod';
import {
  AdminController,
  type Author,
  CurrentAuthor,
  DeletionDto,
  IsOperator,
  People,
  savedOrCreated,
  withAuthorNames,
} from '../../governance/index.js';
import {
  Endpoint,
  PathParam,
  UncheckedBody,
  ValidQuery,
  type WithStatus,
} from '../../http/index.js';
import {
  type AdminAgent,
  adminAgentSchema,
  type AgentChange,
  type AgentStateChange,
  type AgentStateView,
  agentStateViewSchema,
  type AgentVersion,
  agentVersionSchema,
  type KillSwitchRequest,
  type NewAgent,
  type ResetRequest,
} from '../../wire.js';
import { stateOf } from '../store/tables.js';
import { AgentEditor } from './agent-editor.service.js';
import {
  agentChangeSchema,
  killSwitchSchema,
  newAgentSchema,
  resetSchema,
  stateSchema,
} from './agent-input.schema.js';
import { AgentRecords } from './agent-records.service.js';
import { VersionsDto } from './versions.dto.js';

@AdminController('Agent administration', 'agents')
export class AdminAgentsController {
  constructor(
    private readonly records: AgentRecords,
    private readonly editor: AgentEditor,
    private readonly people: People,
  ) {}

  @Endpoint('GET', {
    id: 'listAdminAgents',
    summary: 'Every agent, with its settings.',
    answers: { 200: z.array(adminAgentSchema) },
  })
  list(): Promise<AdminAgent[]> {
    return this.records.list();
  }

  @Endpoint('POST', {
    id: 'createAgent',
    summary: 'Create an agent.',
    answers: { 201: adminAgentSchema },
    refusals: [409],
  })
  create(
    @CurrentAuthor() author: Author,
    @UncheckedBody<NewAgent>(newAgentSchema.meta({ title: 'NewAgent' }))
    body: Record<string, unknown>,
  ): Promise<AdminAgent> {
    return this.editor.create(author, body);
  }

  @Endpoint('PUT :id', {
    id: 'saveAgent',
    summary: 'Change an agent, or create one with `expectedVersion` 0.',
    answers: { 200: adminAgentSchema, 201: adminAgentSchema },
    refusals: [409],
  })
  async save(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @UncheckedBody<AgentChange>(agentChangeSchema.meta({ title: 'AgentChange' }))
    body: Record<string, unknown>,
  ): Promise<WithStatus<AdminAgent>> {
    return savedOrCreated(body, await this.editor.save(author, id, body));
  }

  @Endpoint('DELETE :id', {
    id: 'deleteAgent',
    summary: 'Delete an agent that an administrator made.',
    answers: { 204: null },
    refusals: [409],
  })
  async delete(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @ValidQuery() query: DeletionDto,
  ): Promise<void> {
    await this.editor.delete(author, id, query);
  }

  @Endpoint('POST :id/reset', {
    id: 'resetAgent',
    summary: 'Return an agent to what the code defines.',
    answers: { 200: adminAgentSchema },
    refusals: [409],
  })
  reset(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @UncheckedBody<ResetRequest>(resetSchema) body: Record<string, unknown>,
  ): Promise<AdminAgent> {
    return this.editor.reset(author, id, body);
  }

  @Endpoint('GET :id/versions', {
    id: 'listAgentVersions',
    summary: "An agent's versions.",
    answers: { 200: z.array(agentVersionSchema) },
  })
  async versions(
    @IsOperator() isOperator: boolean,
    @PathParam('id') id: string,
    @ValidQuery() query: VersionsDto,
  ): Promise<AgentVersion[]> {
    return withAuthorNames(this.people, isOperator, await this.records.versions(id, query));
  }

  @Endpoint('GET :id/state', {
    id: 'getAgentState',
    summary: "An agent's state.",
    answers: { 200: agentStateViewSchema },
  })
  async state(@PathParam('id') id: string): Promise<AgentStateView> {
    return stateOf(await this.records.require(id));
  }

  @Endpoint('PUT :id/state', {
    id: 'setAgentState',
    summary: "Set an agent's state.",
    answers: { 200: agentStateViewSchema },
    refusals: [409],
  })
  setState(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @UncheckedBody<AgentStateChange>(stateSchema) body: Record<string, unknown>,
  ): Promise<AgentStateView> {
    return this.editor.setState(author, id, body);
  }

  @Endpoint('POST :id/kill-switch', {
    id: 'setKillSwitch',
    summary: 'Engage or release the kill switch.',
    answers: { 200: agentStateViewSchema },
  })
  setKillSwitch(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @UncheckedBody<KillSwitchRequest>(killSwitchSchema) body: Record<string, unknown>,
  ): Promise<AgentStateView> {
    return this.editor.setKillSwitch(author, id, body);
  }
}
