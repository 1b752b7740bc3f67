import {
  type BeforeApplicationShutdown,
  Injectable,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import { Agents } from './agents/agents.service.js';
import { ChatProfiles } from './agents/chat-profiles.service.js';
import { CodeAgents } from './agents/code-agents.service.js';
import { AuditRelay } from './audit/audit-relay.service.js';
import { Actors } from './core/host/actors.service.js';
import { HostCode } from './core/host/host-code.service.js';
import { Policies } from './core/host/policies.service.js';
import { Authentication } from './core/http/authentication.service.js';
import { OptionReader } from './core/options/option-reader.service.js';
import { Settings } from './core/options/settings.service.js';
import { Maintenance } from './core/queue/maintenance.service.js';
import { StartupProblems } from './core/startup-problems.js';
import { Database } from './core/storage/database.service.js';
import { HostTransactions } from './core/storage/host-transactions.service.js';
import { HttpMounts } from './http-mounts.service.js';
import { Subjects } from './subjects/subjects.service.js';
import { ToolCatalog } from './tools/catalog/tool-catalog.service.js';
import { ToolOffers } from './tools/catalog/tool-offers.service.js';
import { ActiveTurns } from './turns/active-turns.service.js';
import { Situation } from './turns/prompt/situation.service.js';

/** The order of start-up and shutdown, in one place and not left to the order of modules. */
@Injectable()
export class Lifecycle
  implements OnModuleInit, OnApplicationBootstrap, BeforeApplicationShutdown, OnApplicationShutdown
{
  constructor(
    private readonly settings: Settings,
    private readonly options: OptionReader,
    private readonly problems: StartupProblems,
    private readonly hostCode: HostCode,
    private readonly policies: Policies,
    private readonly authentication: Authentication,
    private readonly mounts: HttpMounts,
    private readonly database: Database,
    private readonly transactions: HostTransactions,
    private readonly actors: Actors,
    private readonly relay: AuditRelay,
    private readonly subjects: Subjects,
    private readonly catalog: ToolCatalog,
    private readonly offers: ToolOffers,
    private readonly situation: Situation,
    private readonly profiles: ChatProfiles,
    private readonly codeAgents: CodeAgents,
    private readonly agents: Agents,
    private readonly maintenance: Maintenance,
    private readonly activeTurns: ActiveTurns,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.closingOnFailure(async () => {
      this.options.reportUnknown();
      this.hostCode.load();
      this.policies.load();
      await this.authentication.load();
      this.mounts.mount();
      if (this.settings.enabled) await this.loadFeatures();
      this.problems.throwIfAny();
      if (this.settings.enabled) await this.agents.record();
    });
  }

  /** Later than the rest, because a sweep calls providers of the host that must be ready. */
  async onApplicationBootstrap(): Promise<void> {
    await this.closingOnFailure(() => this.maintenance.start());
  }

  /** Before the HTTP server closes, which would wait for the open streams. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([this.activeTurns.stop(), this.relay.stop(), this.maintenance.stop()]);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.activeTurns.untilIdle();
    await this.database.close();
  }

  private async loadFeatures(): Promise<void> {
    const { actors, relay, subjects, catalog, offers, situation, codeAgents } = this;
    // Tools refer to subject types, and agents to tools.
    for (const part of [actors, relay, subjects, catalog, offers, situation, codeAgents])
      part.load();
    await Promise.all([this.profiles.load(), this.database.open()]);
    if (catalog.tools.some(({ execution }) => execution === 'transactional')) {
      await this.transactions.expectSameDatabase();
    }
  }

  /** Nest runs no shutdown hooks after a failed start, and an open pool would keep the process alive. */
  private async closingOnFailure(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      await this.beforeApplicationShutdown();
      await this.onApplicationShutdown();
      throw error;
    }
  }
}
