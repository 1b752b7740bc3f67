import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { CoreModule } from '../core/core.module.js';
import { SubjectSetsModule } from '../subjects/subject-sets.module.js';
import { SubjectsModule } from '../subjects/subjects.module.js';
import { TriggersModule } from '../triggers/triggers.module.js';
import { ScheduleFirings } from './schedule-firings.service.js';
import { SchedulesRepository } from './schedules.repository.js';
import { Schedules } from './schedules.service.js';

@Module({
  imports: [CoreModule, AgentsModule, SubjectSetsModule, SubjectsModule, TriggersModule],
  providers: [ScheduleFirings, Schedules, SchedulesRepository],
})
export class SchedulesModule {}
