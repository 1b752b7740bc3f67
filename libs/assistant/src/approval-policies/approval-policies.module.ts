import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { ApprovalPolicies } from './approval-policies.service.js';

@Module({ imports: [CoreModule], providers: [ApprovalPolicies], exports: [ApprovalPolicies] })
export class ApprovalPoliciesModule {}
