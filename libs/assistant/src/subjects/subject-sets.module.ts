import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { SubjectSets } from './subject-sets.service.js';
import { SubjectsModule } from './subjects.module.js';

@Module({ imports: [CoreModule, SubjectsModule], providers: [SubjectSets], exports: [SubjectSets] })
export class SubjectSetsModule {}
