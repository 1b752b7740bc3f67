import { Module } from '@nestjs/common';
import { SampleDataService } from './sample-data.service.js';
import { SampleProjectsRepository } from './sample-projects.repository.js';
import { SampleUsageRepository } from './sample-usage.repository.js';

@Module({ providers: [SampleDataService, SampleProjectsRepository, SampleUsageRepository] })
export class SampleDataModule {}
