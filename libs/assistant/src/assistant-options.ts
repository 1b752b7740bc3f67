import type { FactoryProvider, ModuleMetadata } from '@nestjs/common';
import type { AgentDefinition, TextFile } from './agents/agent-definition.js';
import type { ConsoleOptions } from './console/console-options.js';
import type { CoreOptions, PathOptions } from './core/options/core-options.js';

export interface AssistantOptions extends CoreOptions {
  agents?: readonly AgentDefinition[];
  /** What the application is, told to every agent. */
  defaultApplicationContext?: string | TextFile;
  console?: ConsoleOptions;
}

export interface AssistantAsyncOptions extends PathOptions, Pick<ModuleMetadata, 'imports'> {
  useFactory: FactoryProvider<AssistantOptions>['useFactory'];
  inject?: FactoryProvider['inject'];
}
