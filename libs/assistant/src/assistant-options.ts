import type { FactoryProvider, ModuleMetadata } from '@nestjs/common';
import type { RedisOptions } from 'ioredis';
import type { AgentDefinition, RunOptions, TextFile } from './agents/index.js';
import type { RetentionOptions, SubjectOptions } from './governance/index.js';
import type { ConsoleOptions } from './http/index.js';
import type { KnowledgeOptions } from './knowledge/index.js';
import type { CoreOptions, McpOptions, PathOptions, QueueOptions } from './platform/index.js';
import type { ScheduleOptions, TriggerOptions } from './runs/index.js';
import type { Dictionary } from './texts.js';
import type { RouteToolsOptions } from './tools/index.js';

export interface AssistantOptions
  extends
    CoreOptions,
    QueueOptions,
    RetentionOptions,
    RouteToolsOptions,
    RunOptions,
    ScheduleOptions,
    SubjectOptions,
    TriggerOptions {
  agents?: readonly AgentDefinition[];
  /** What the application is, told to every agent. */
  defaultApplicationContext?: string | TextFile;
  /** The policies, by name and with a description, that an administrator may require of an agent. */
  agentPolicies?: readonly { name: string; description: string }[];
  /** Carries the queue and the signals between nodes. Without it both run on PostgreSQL. */
  redis?: string | RedisOptions | undefined;
  /** The origins, besides the server's own, whose pages may use the hub and the routes with cookies. */
  hubOrigins?: readonly string[];
  webPush?: { publicKey: string; privateKey: string; subject: string };
  mcp?: McpOptions;
  /** The collections of documents that agents and people can search. */
  knowledge?: KnowledgeOptions;
  /** 32 bytes each, in base64. The first encrypts secrets and OAuth tokens, and any decrypts them. */
  encryptionKeys?: readonly (string | undefined)[];
  /**
   * By language tag: a new language for the screens, or some texts over a shipped one.
   *
   * @example
   * dictionaries: { it: textFile('languages/it.json'), en: { shell: { product: 'Ada' } } }
   */
  dictionaries?: Record<string, Dictionary | TextFile>;
  console?: ConsoleOptions;
  /** `false` keeps the assistant's routes and their schemas out of the application's Swagger document. */
  openApi?: boolean;
}

export interface AssistantAsyncOptions extends PathOptions, Pick<ModuleMetadata, 'imports'> {
  useFactory: FactoryProvider<AssistantOptions>['useFactory'];
  inject?: FactoryProvider['inject'];
}
