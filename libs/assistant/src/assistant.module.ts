import { type DynamicModule, Module, type Provider } from '@nestjs/common';
import { RouterModule } from '@nestjs/core';
import { AdminModule } from './admin/admin.module.js';
import { AgUiModule } from './ag-ui/ag-ui.module.js';
import { AgentsModule } from './agents/agents.module.js';
import { ApprovalsModule } from './approvals/approvals.module.js';
import type { AssistantAsyncOptions, AssistantOptions } from './assistant-options.js';
import { ChatModule } from './chat/chat.module.js';
import { ConsultationsModule } from './consultations/consultations.module.js';
import { CoreModule } from './core/core.module.js';
import type { PathOptions } from './core/options/core-options.js';
import { HOST_OPTIONS } from './core/options/option-reader.service.js';
import { HOST_PATHS } from './core/options/settings.service.js';
import { FeedbackModule } from './feedback/feedback.module.js';
import { HealthModule } from './health/health.module.js';
import { HttpMounts } from './http-mounts.service.js';
import { HubModule } from './hub/hub.module.js';
import { InboxModule } from './inbox/inbox.module.js';
import { McpClientModule } from './mcp-client/mcp-client.module.js';
import { McpServerModule } from './mcp-server/mcp-server.module.js';
import { NotificationsModule } from './notifications/notifications.module.js';
import { routeDescriptions } from './openapi/route-descriptions.provider.js';
import { PrivacyModule } from './privacy/privacy.module.js';
import { ReplaysModule } from './replays/replays.module.js';
import { routeLimits } from './route-limits.js';
import { RunsModule } from './runs/runs.module.js';
import { SchedulesModule } from './schedules/schedules.module.js';
import { SubjectsModule } from './subjects/subjects.module.js';
import { TriggersModule } from './triggers/triggers.module.js';

const MODULES_WITH_ROUTES = [
  AdminModule,
  AgentsModule,
  AgUiModule,
  ChatModule,
  ConsultationsModule,
  FeedbackModule,
  HubModule,
  InboxModule,
  McpClientModule,
  McpServerModule,
  NotificationsModule,
  ReplaysModule,
  RunsModule,
  SubjectsModule,
  TriggersModule,
];

/** It is static, so Nest makes one of it however often `AssistantModule` is imported. */
@Module({
  imports: [
    CoreModule,
    ApprovalsModule,
    HealthModule,
    PrivacyModule,
    SchedulesModule,
    ...MODULES_WITH_ROUTES,
  ],
  providers: [HttpMounts, routeDescriptions(MODULES_WITH_ROUTES, routeLimits)],
  exports: [
    AdminModule,
    ApprovalsModule,
    ChatModule,
    HealthModule,
    InboxModule,
    McpClientModule,
    PrivacyModule,
    TriggersModule,
  ],
})
class FeaturesModule {}

/**
 * Adds the assistant to an application. Data goes in the options; tools, resolvers and other
 * behaviour go on the application's own providers, and are found by their decorators.
 *
 * @example
 * AssistantModule.forRoot({
 *   storage: { url: process.env.DATABASE_URL, runMigrations: true },
 *   auth: { jwt: { secret: process.env.JWT_SECRET } },
 *   policies: {
 *     'app.assistant.access': permission('assistant'),
 *     'app.assistant.admin': permission('admin'),
 *   },
 *   chatProfiles: { default: { model: 'openai:gpt-5' } },
 *   agents: [planner],
 * });
 */
@Module({})
export class AssistantModule {
  static forRoot({ basePath, hubPath, ...options }: AssistantOptions & PathOptions): DynamicModule {
    return assemble({ basePath, hubPath }, { provide: HOST_OPTIONS, useValue: options });
  }

  static forRootAsync({
    useFactory,
    inject,
    imports,
    ...paths
  }: AssistantAsyncOptions): DynamicModule {
    return assemble(paths, { provide: HOST_OPTIONS, useFactory, inject }, imports);
  }
}

function assemble(
  given: PathOptions,
  options: Provider,
  imports: DynamicModule['imports'] = [],
): DynamicModule {
  const paths = {
    ...given,
    basePath: withOneSlash(given.basePath ?? '/api/assistant'),
    hubPath: withOneSlash(given.hubPath ?? '/hub/assistant'),
  };
  const routes = MODULES_WITH_ROUTES.map((module) => ({ path: paths.basePath, module }));
  return {
    module: AssistantModule,
    // Global, so that the static modules get the options and the host's modules get the services.
    global: true,
    imports: [...imports, FeaturesModule, RouterModule.register(routes)],
    providers: [options, { provide: HOST_PATHS, useValue: paths }],
    exports: [HOST_OPTIONS, HOST_PATHS, FeaturesModule],
  };
}

/** `assistant`, `/assistant` and `/assistant/` are the same path, as they are to Nest. */
function withOneSlash(path: string): string {
  return `/${path.split('/').filter(Boolean).join('/')}`;
}
