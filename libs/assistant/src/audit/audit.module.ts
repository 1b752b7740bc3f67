import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { OutboxModule } from '../core/outbox/outbox.module.js';
import { AuditRepository } from './audit.repository.js';
import { Audit } from './audit.service.js';

@Module({
  imports: [CoreModule, OutboxModule],
  providers: [Audit, AuditRepository],
  exports: [Audit],
})
export class AuditModule {}
