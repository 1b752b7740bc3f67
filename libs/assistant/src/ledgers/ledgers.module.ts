import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { Budgets } from './budgets.repository.js';

@Module({ imports: [CoreModule], providers: [Budgets], exports: [Budgets] })
export class LedgersModule {}
