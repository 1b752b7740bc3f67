import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { Subjects } from './subjects.service.js';

@Module({ imports: [CoreModule], providers: [Subjects], exports: [Subjects] })
export class SubjectsModule {}
