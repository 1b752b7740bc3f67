import { Module } from '@nestjs/common';
import { CoreModule } from '../core.module.js';
import { HostSinks } from './host-sinks.service.js';
import { OutboxRepository } from './outbox.repository.js';
import { Outbox } from './outbox.service.js';

@Module({
  imports: [CoreModule],
  providers: [HostSinks, Outbox, OutboxRepository],
  exports: [HostSinks, Outbox],
})
export class OutboxModule {}
