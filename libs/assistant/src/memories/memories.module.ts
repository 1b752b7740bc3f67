import { Module } from '@nestjs/common';
import { GovernanceModule } from '../governance/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { PlatformModule } from '../platform/index.js';
import { ToolsModule } from '../tools/index.js';
import { MemoriesController } from './memories.controller.js';
import { MemoryTools } from './memory-tools.service.js';
import { MemoriesRepository } from './store/memories.repository.js';
import { MemoryRecords } from './store/memory-records.js';

@Module({
  imports: [AssistantHttpModule, PlatformModule, GovernanceModule, ToolsModule],
  controllers: [MemoriesController],
  providers: [MemoriesRepository, MemoryRecords, MemoryTools],
  exports: [MemoriesRepository],
})
export class MemoriesModule {}
