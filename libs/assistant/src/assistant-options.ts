import type { FactoryProvider, ModuleMetadata } from '@nestjs/common';
import type { RedisOptions } from 'ioredis';
import type { AgentDefinition, TextFile } from './agents/agent-definition.js';
import type { RunOptions } from './agents/run/run-options.js';
import type { ConsoleOptions } from './console/console-options.js';
import type { CoreOptions, PathOptions } from './core/options/core-options.js';
import type { QueueOptions } from './core/queue/queue-options.js';
import type { ScheduleOptions } from './schedules/schedule-options.js';
import type { SubjectOptions } from './subjects/subject-options.js';
import type { TriggerOptions } from './triggers/trigger-options.js';

export interface AssistantOptions
  extends CoreOptions, QueueOptions, RunOptions, ScheduleOptions, SubjectOptions, TriggerOptions {
  agents?: readonly AgentDefinition[];
  /** What the application is, told to every agent. */
  defaultApplicationContext?: string | TextFile;
  /** The policies, by name and with a description, that an administrator may require of an agent. */
  agentPolicies?: readonly { name: string; description: string }[];
  /** Carries the queue and the signals between nodes. Without it both run on PostgreSQL. */
  redis?: string | RedisOptions | undefined;
  /** The origins, besides the server's own, from which a browser may open the hub with cookies. */
  hubOrigins?: readonly string[];
  webPush?: { publicKey: string; privateKey: string; subject: string };
  /** What the server may connect to at an address that comes from data, such as a push endpoint. */
  mcp?: { allowLoopback?: boolean; allowedHosts?: readonly string[] };
  console?: ConsoleOptions;
}

export interface AssistantAsyncOptions extends PathOptions, Pick<ModuleMetadata, 'imports'> {
  useFactory: FactoryProvider<AssistantOptions>['useFactory'];
  inject?: FactoryProvider['inject'];
}
