import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { AuditRelay } from './audit-relay.service.js';
import { AuditRepository } from './audit.repository.js';
import { Audit } from './audit.service.js';

@Module({
  imports: [CoreModule],
  providers: [Audit, AuditRelay, AuditRepository],
  exports: [Audit, AuditRelay],
})
export class AuditModule {}
