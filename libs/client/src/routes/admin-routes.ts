import { path, type RequestOptions, type Transport } from '../transport.js';
import type {
  AdminAgent,
  AdminChoices,
  AdminTool,
  AgentChange,
  AgentStateChange,
  AgentStateView,
  AgentVersion,
  ApplicationContext,
  AuditEvent,
  AuditQuery,
  ContextChange,
  DailyUsage,
  DeletionQuery,
  KillSwitchRequest,
  NewAgent,
  Page,
  PeriodQuery,
  ResetRequest,
  RunCatalog,
  RunTool,
  RunToolsDraft,
  SchedulesDraft,
  SchedulesPreview,
  VersionsQuery,
} from '../wire/index.js';
import { ConsultationRoutes } from './consultation-routes.js';
import { FeedbackRoutes } from './feedback-routes.js';
import { AdminKnowledgeRoutes } from './knowledge-routes.js';
import { McpServerRoutes } from './mcp-server-routes.js';

/** Everything that is for administrators only. */
export class AdminRoutes {
  readonly consultations: ConsultationRoutes;
  readonly feedback: FeedbackRoutes;
  readonly knowledge: AdminKnowledgeRoutes;
  readonly mcpServers: McpServerRoutes;

  /** @internal */
  constructor(private readonly transport: Transport) {
    this.consultations = new ConsultationRoutes(transport);
    this.feedback = new FeedbackRoutes(transport);
    this.knowledge = new AdminKnowledgeRoutes(transport);
    this.mcpServers = new McpServerRoutes(transport);
  }

  context(options?: RequestOptions): Promise<ApplicationContext> {
    return this.transport.json('GET', 'admin/context', options);
  }

  saveContext(body: ContextChange, options?: RequestOptions): Promise<ApplicationContext> {
    return this.transport.json('PUT', 'admin/context', { ...options, body });
  }

  /** Newest first. */
  contextVersions({ before, limit, ...options }: VersionsQuery & RequestOptions = {}): Promise<
    ApplicationContext[]
  > {
    return this.transport.json('GET', 'admin/context/versions', {
      ...options,
      query: { before, limit },
    });
  }

  tools(options?: RequestOptions): Promise<AdminTool[]> {
    return this.transport.json('GET', 'admin/tools', options);
  }

  /** What the code offers for an agent's fields. */
  choices(options?: RequestOptions): Promise<AdminChoices> {
    return this.transport.json('GET', 'admin/choices', options);
  }

  /** What the code offers for runs and consultations. */
  runCatalog(options?: RequestOptions): Promise<RunCatalog> {
    return this.transport.json('GET', 'admin/run-catalog', options);
  }

  agents(options?: RequestOptions): Promise<AdminAgent[]> {
    return this.transport.json('GET', 'admin/agents', options);
  }

  createAgent(body: NewAgent, options?: RequestOptions): Promise<AdminAgent> {
    return this.transport.json('POST', 'admin/agents', { ...options, body });
  }

  /** Changes an administrator's agent, or overrides one of the code. */
  saveAgent(id: string, body: AgentChange, options?: RequestOptions): Promise<AdminAgent> {
    return this.transport.json('PUT', path`admin/agents/${id}`, { ...options, body });
  }

  /** Drops the override. */
  resetAgent(id: string, body: ResetRequest, options?: RequestOptions): Promise<AdminAgent> {
    return this.transport.json('POST', path`admin/agents/${id}/reset`, { ...options, body });
  }

  deleteAgent(id: string, query: DeletionQuery = {}, options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('DELETE', path`admin/agents/${id}`, { ...options, query });
  }

  /** Newest first. */
  agentVersions(
    id: string,
    { before, limit, ...options }: VersionsQuery & RequestOptions = {},
  ): Promise<AgentVersion[]> {
    return this.transport.json('GET', path`admin/agents/${id}/versions`, {
      ...options,
      query: { before, limit },
    });
  }

  /** Which of its tools a run would get with these changes, and why. Nothing is saved. */
  previewRunTools(
    id: string,
    body: RunToolsDraft = {},
    options?: RequestOptions,
  ): Promise<RunTool[]> {
    return this.transport.json('POST', path`admin/agents/${id}/run-tools`, { ...options, body });
  }

  /** When and how often these schedules would fire. Nothing is saved. */
  previewSchedules(
    id: string,
    body: SchedulesDraft,
    options?: RequestOptions,
  ): Promise<SchedulesPreview> {
    return this.transport.json('POST', path`admin/agents/${id}/schedule-times`, {
      ...options,
      body,
    });
  }

  agentState(id: string, options?: RequestOptions): Promise<AgentStateView> {
    return this.transport.json('GET', path`admin/agents/${id}/state`, options);
  }

  setAgentState(
    id: string,
    body: AgentStateChange,
    options?: RequestOptions,
  ): Promise<AgentStateView> {
    return this.transport.json('PUT', path`admin/agents/${id}/state`, { ...options, body });
  }

  setKillSwitch(id: string, engaged: boolean, options?: RequestOptions): Promise<AgentStateView> {
    return this.transport.json('POST', path`admin/agents/${id}/kill-switch`, {
      ...options,
      body: { engaged } satisfies KillSwitchRequest,
    });
  }

  usage(query: PeriodQuery = {}, options?: RequestOptions): Promise<DailyUsage[]> {
    return this.transport.json('GET', 'admin/usage', { ...options, query });
  }

  /** Newest first. */
  audit(query: AuditQuery = {}, options?: RequestOptions): Promise<Page<AuditEvent>> {
    return this.transport.json('GET', 'admin/audit', { ...options, query });
  }
}
