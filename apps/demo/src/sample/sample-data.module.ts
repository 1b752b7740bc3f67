import { Module } from '@nestjs/common';
import { SampleDataService } from './sample-data.service.js';
import { SampleProjectsRepository } from './sample-projects.repository.js';

@Module({ providers: [SampleDataService, SampleProjectsRepository] })
export class SampleDataModule {}
