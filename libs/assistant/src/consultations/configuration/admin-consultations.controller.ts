import { z } from 'zod';
import {
  type Agent,
  AgentChoices,
  AgentEntity,
  AgentRecords,
  Agents,
  ceilingSchema,
  deletionSchema,
  routesSchema,
} from '../../agents/index.js';
import {
  AdminController,
  type Author,
  CurrentAuthor,
  DeletionDto,
  guardFields,
  isStoredAs,
  nameField,
  parseFields,
  refusalOf,
  savedOrCreated,
} from '../../governance/index.js';
import {
  Endpoint,
  PathParam,
  UncheckedBody,
  ValidQuery,
  type WithStatus,
} from '../../http/index.js';
import { AssistantError, invalidField, LOST_RACE } from '../../platform/index.js';
import { TriggerRegistry } from '../../runs/index.js';
import { matches } from '../../tools/index.js';
import {
  type AdminConsultation,
  adminConsultationSchema,
  type AgentConsultations,
  agentConsultationsSchema,
  type ConsultationChange,
  type ConsultationRouteSwitch,
  type RunCatalog,
  runCatalogSchema,
} from '../../wire.js';
import { ChangeConsultation } from '../store/change-consultation.transition.js';
import { ConsultationRules } from './consultation-rules.service.js';
import { toolIdsOf } from './consultation-tools.js';
import { type KnownConsultation, KnownConsultations } from './known-consultations.service.js';

const CONFLICT = 'assistant-version-conflict';

/** Whatever else a form sends back is ignored. */
const consultationChangeSchema = z.object({
  ...ceilingSchema.shape,
  policy: nameField.nullish(),
  ...guardFields,
});

const routeSwitchSchema = z.object({
  subjectType: nameField,
  routes: routesSchema,
  ...guardFields,
});

@AdminController('Agent administration')
export class AdminConsultationsController {
  constructor(
    private readonly records: AgentRecords,
    private readonly agents: Agents,
    private readonly known: KnownConsultations,
    private readonly changes: ChangeConsultation,
    private readonly rules: ConsultationRules,
    private readonly choices: AgentChoices,
    private readonly triggers: TriggerRegistry,
  ) {}

  @Endpoint('GET run-catalog', {
    id: 'getRunCatalog',
    summary: 'What the code offers for runs and consultations.',
    answers: { 200: runCatalogSchema },
  })
  catalog(): RunCatalog {
    const { chatProfiles: _chatProfiles, ...choices } = this.choices.offered;
    return {
      consultationCeiling: this.rules.ceiling,
      ...choices,
      triggers: this.triggers.all.map(({ id, agentId, kind }) => ({ id, agentId, kind })),
    };
  }

  @Endpoint('GET agents/:id/configuration', {
    id: 'getAgentConsultations',
    summary: 'How an agent can be consulted.',
    answers: { 200: agentConsultationsSchema },
  })
  read(@PathParam('id') id: string): Promise<AgentConsultations> {
    return this.consultationsOf(id);
  }

  @Endpoint('PUT agents/:id/consultations/:subjectType', {
    id: 'saveConsultation',
    summary: 'Save a consultation as data.',
    answers: { 200: adminConsultationSchema, 201: adminConsultationSchema },
    refusals: [409],
  })
  async save(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @PathParam('subjectType') subjectType: string,
    @UncheckedBody<ConsultationChange>(consultationChangeSchema) body: Record<string, unknown>,
  ): Promise<WithStatus<AdminConsultation>> {
    const { expectedVersion, isRepeatable, ...given } = parseFields(consultationChangeSchema, body);
    const { row, agent } = await this.require(id);
    if (this.isInCode(id, subjectType)) throw new AssistantError('assistant-consultation-in-code');
    const ceiling = this.rules.ceilingFor(agent);
    if (ceiling === null) throw this.rules.refusalFor(agent);
    const faults = this.rules.faultsOfData(agent, subjectType, given, ceiling);
    if (faults.length > 0) throw refusalOf(faults);

    const stored = row.dataConsultations[subjectType];
    const isRepeat =
      isRepeatable && stored && isStoredAs({ ...given, version: stored.version }, stored);
    const result = isRepeat
      ? undefined
      : await this.changes.save(author, id, subjectType, given, expectedVersion);
    const { dataConsultations } = await this.consultationsOf(id);
    const saved = dataConsultations.find((each) => each.subjectType === subjectType);
    if (result === LOST_RACE || saved === undefined) throw new AssistantError(CONFLICT);
    return savedOrCreated(body, saved);
  }

  /** A saved consultation can be deleted even when it is not in effect. */
  @Endpoint('DELETE agents/:id/consultations/:subjectType', {
    id: 'deleteConsultation',
    summary: 'Delete a consultation that is saved as data.',
    answers: { 204: null },
    refusals: [409],
  })
  async delete(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @PathParam('subjectType') subjectType: string,
    @ValidQuery() query: DeletionDto,
  ): Promise<void> {
    const { expectedVersion } = parseFields(deletionSchema, query);
    await this.require(id);
    const isInCode = this.isInCode(id, subjectType);
    const saved = this.known
      .of(id)
      .find((each) => each.subjectType === subjectType && isData(each));
    if (saved === undefined)
      throw new AssistantError(
        isInCode ? 'assistant-consultation-in-code' : 'assistant-consultation-not-found',
      );
    const version = expectedVersion ?? saved.version;
    const result = await this.changes.delete(author, id, subjectType, version, isInCode);
    if (result === LOST_RACE) throw new AssistantError(CONFLICT);
    await this.agents.refresh();
  }

  @Endpoint('POST agents/:id/consultation-routes', {
    id: 'switchConsultationRoutes',
    summary: "Turn a consultation's routes on or off.",
    answers: { 200: agentConsultationsSchema },
    refusals: [409],
  })
  async switchRoutes(
    @CurrentAuthor() author: Author,
    @PathParam('id') id: string,
    @UncheckedBody<ConsultationRouteSwitch>(routeSwitchSchema) body: Record<string, unknown>,
  ): Promise<AgentConsultations> {
    const { subjectType, routes, expectedVersion, isRepeatable } = parseFields(
      routeSwitchSchema,
      body,
    );
    const { row } = await this.require(id);
    const permitted = this.known.of(id).find((each) => each.subjectType === subjectType)?.routes;
    if (permitted === undefined) throw new AssistantError('assistant-consultation-not-found');
    if (!routes.every((route) => permitted.includes(route)))
      throw invalidField(
        'routes',
        'not-allowed',
        'A route that the consultation does not have cannot be turned on.',
      );
    const closed = permitted.filter((route) => !routes.includes(route));
    if (isRepeatable && isStoredAs(closed, row.closedRoutes[subjectType] ?? []))
      return this.consultationsOf(id);
    if (row.version !== expectedVersion) throw new AssistantError(CONFLICT);
    const result = await this.changes.closeRoutes(author, row, subjectType, closed);
    if (result === LOST_RACE) throw new AssistantError(CONFLICT);
    return this.consultationsOf(id);
  }

  private async consultationsOf(id: string): Promise<AgentConsultations> {
    const { agent } = await this.require(id);
    const known = this.known.of(id);
    return {
      id,
      version: agent.version,
      codeConsultations: known.filter((each) => !isData(each)).map((each) => this.toView(id, each)),
      dataConsultations: known.filter(isData).map((each) => this.toView(id, each)),
      consultationCeiling: this.rules.ceilingFor(agent),
    };
  }

  /** Also reloads this node's configuration, so that `known` is current afterwards. */
  private async require(agentId: string): Promise<{ row: AgentEntity; agent: Agent }> {
    const row = await this.records.require(agentId);
    const agent = this.agents.get(agentId);
    if (agent === undefined) throw new AssistantError('assistant-agent-not-found');
    return { row, agent };
  }

  private isInCode(agentId: string, subjectType: string): boolean {
    return this.known.of(agentId).some((each) => each.subjectType === subjectType && !isData(each));
  }

  private toView(agentId: string, consultation: KnownConsultation): AdminConsultation {
    const { subjectType, version, routes, allowRequests, allowMcp, policy, limits } = consultation;
    const toolIds = toolIdsOf(agentId, consultation);
    const selectsIt = (selector: string): boolean => toolIds.some((id) => matches(selector, id));
    const selectedBy = this.agents.all
      .filter(({ id, toolSelectors }) => id !== agentId && toolSelectors.some(selectsIt))
      .map(({ id }) => id);
    return {
      subjectType,
      version,
      routes,
      allowRequests,
      allowMcp,
      policy,
      limits,
      problems: consultation.problems,
      effectiveRoutes: consultation.effectiveRoutes,
      selectedBy,
    };
  }
}

function isData({ dataVersion }: KnownConsultation): boolean {
  return dataVersion !== null;
}
