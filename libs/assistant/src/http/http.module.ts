import { Module, type NestModule } from '@nestjs/common';
import { PlatformModule } from '../platform/index.js';
import { AnonymousRoutes } from './anonymous-routes.service.js';
import { Authentication } from './authentication.service.js';
import { HostGuards } from './guard/host-guards.service.js';
import { HostServer } from './host-server.service.js';
import { KeptConnections } from './kept-connections.service.js';
import { MessagePages } from './message-pages.service.js';
import { Origins } from './origins.service.js';
import { PublicAddress } from './public-address.service.js';
import { RequestRates } from './request-rates.service.js';

const providers = [
  AnonymousRoutes,
  Authentication,
  HostGuards,
  HostServer,
  KeptConnections,
  MessagePages,
  Origins,
  PublicAddress,
  RequestRates,
];

@Module({ imports: [PlatformModule], providers, exports: providers })
export class AssistantHttpModule implements NestModule {
  constructor(private readonly server: HostServer) {}

  /** The only call that Nest makes after `main.ts` has set the server up and before it adds routes. */
  configure(): void {
    this.server.adapter()?.beforeRoutes?.();
  }
}
