import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { QueueHealthIndicator } from './queue-health.indicator.js';
import { StorageHealthIndicator } from './storage-health.indicator.js';

const providers = [QueueHealthIndicator, StorageHealthIndicator];

@Module({ imports: [CoreModule], providers, exports: providers })
export class HealthModule {}
