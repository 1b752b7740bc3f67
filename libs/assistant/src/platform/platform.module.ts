import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Clock } from './clock.service.js';
import { Database } from './database/database.service.js';
import { HostTransactions } from './database/host-transactions.service.js';
import { DomainEvents } from './domain-events.service.js';
import { Actors } from './host/actors.service.js';
import { HostCode } from './host/host-code.service.js';
import { HostProviders } from './host/host-providers.service.js';
import { Policies } from './host/policies.service.js';
import { Languages } from './languages/languages.service.js';
import { Lifecycle } from './lifecycle.service.js';
import { AuthSettings } from './options/auth-settings.service.js';
import { McpSettings } from './options/mcp-settings.service.js';
import { OptionReader } from './options/option-reader.service.js';
import { Settings } from './options/settings.service.js';
import { OutboundGuard } from './outbound/outbound-guard.service.js';
import { HostResolver } from './outbound/outbound-rules.js';
import { Outbox } from './outbox/outbox.service.js';
import { Maintenance } from './queue/maintenance.service.js';
import { Queues } from './queue/queues.service.js';
import { RedisConnections } from './redis-connections.service.js';
import { StartupProblems } from './startup-problems.js';
import { OutboxRepository } from './store/outbox.repository.js';
import { Tenancy } from './store/tenancy.service.js';

const providers = [
  Actors,
  AuthSettings,
  Clock,
  Database,
  DomainEvents,
  HostCode,
  HostProviders,
  HostResolver,
  HostTransactions,
  Languages,
  Lifecycle,
  Maintenance,
  McpSettings,
  OptionReader,
  OutboundGuard,
  Outbox,
  OutboxRepository,
  Policies,
  Queues,
  RedisConnections,
  Settings,
  StartupProblems,
  Tenancy,
];

@Module({ imports: [DiscoveryModule], providers, exports: providers })
export class PlatformModule {}
