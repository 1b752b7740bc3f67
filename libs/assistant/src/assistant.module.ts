import { type DynamicModule, Module, type Provider, type Type } from '@nestjs/common';
import { AgentsModule } from './agents/index.js';
import { ApprovalsModule } from './approvals/index.js';
import type { AssistantAsyncOptions, AssistantOptions } from './assistant-options.js';
import { ChatModule } from './chat/index.js';
import { ConsultationsModule } from './consultations/index.js';
import { FeedbackModule } from './feedback/index.js';
import { FilesModule } from './files/index.js';
import { GovernanceModule } from './governance/index.js';
import {
  AssistantHttpModule,
  type DeclaredRoute,
  HttpMounts,
  routeDescriptions,
  routePlacement,
  routesOf,
  withOneSlash,
} from './http/index.js';
import {
  AgUiModule,
  AiSdkModule,
  HubModule,
  McpClientModule,
  McpServerModule,
} from './integrations/index.js';
import { KnowledgeModule } from './knowledge/index.js';
import { MemoriesModule } from './memories/index.js';
import {
  HOST_OPTIONS,
  HOST_PATHS,
  type PathOptions,
  PlatformModule,
  QueueHealthIndicator,
  StorageHealthIndicator,
} from './platform/index.js';
import { RunsModule } from './runs/index.js';

const MODULES_WITH_ROUTES = [
  AgentsModule,
  AgUiModule,
  AiSdkModule,
  ApprovalsModule,
  ChatModule,
  ConsultationsModule,
  FeedbackModule,
  FilesModule,
  GovernanceModule,
  HubModule,
  KnowledgeModule,
  McpClientModule,
  McpServerModule,
  MemoriesModule,
  RunsModule,
];

/** Every route that the library declares, for the tests and for the report of the public API. */
export function declaredRoutes(): DeclaredRoute[] {
  return MODULES_WITH_ROUTES.flatMap(
    (module) => (Reflect.getMetadata('controllers', module) as Type[] | undefined) ?? [],
  ).flatMap(routesOf);
}

/** It is static, so Nest makes one of it however often `AssistantModule` is imported. */
@Module({
  imports: [PlatformModule, AssistantHttpModule, ...MODULES_WITH_ROUTES],
  providers: [
    HttpMounts,
    routeDescriptions,
    routePlacement(MODULES_WITH_ROUTES),
    QueueHealthIndicator,
    StorageHealthIndicator,
  ],
  exports: [
    AgentsModule,
    ApprovalsModule,
    ChatModule,
    McpClientModule,
    GovernanceModule,
    KnowledgeModule,
    QueueHealthIndicator,
    RunsModule,
    StorageHealthIndicator,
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
    basePath: given.basePath === undefined ? undefined : withOneSlash(given.basePath),
    hubPath: withOneSlash(given.hubPath ?? '/hub/assistant'),
  };
  return {
    module: AssistantModule,
    // Global, so that the static modules get the options and the host's modules get the services.
    global: true,
    imports: [...imports, FeaturesModule],
    providers: [options, { provide: HOST_PATHS, useValue: paths }],
    exports: [HOST_OPTIONS, HOST_PATHS, FeaturesModule],
  };
}
