import { Module } from '@nestjs/common';
import { SubjectSetsModule } from '../subjects/subject-sets.module.js';

@Module({ imports: [SubjectSetsModule] })
export class SchedulesModule {}
