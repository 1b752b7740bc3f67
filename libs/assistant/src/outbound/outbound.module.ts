import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { HostResolver } from './host-resolver.service.js';
import { OutboundGuard } from './outbound-guard.service.js';

@Module({
  imports: [CoreModule],
  providers: [HostResolver, OutboundGuard],
  exports: [OutboundGuard],
})
export class OutboundModule {}
