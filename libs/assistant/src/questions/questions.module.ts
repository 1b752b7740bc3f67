import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { QuestionsRepository } from './questions.repository.js';

@Module({ imports: [CoreModule], providers: [QuestionsRepository], exports: [QuestionsRepository] })
export class QuestionsModule {}
