import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { ConversationsModule } from '../conversations/index.js';
import { GovernanceModule } from '../governance/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { ModelsModule } from '../models/index.js';
import { PlatformModule } from '../platform/index.js';
import { ToolsModule } from '../tools/index.js';
import { FilesController } from './files.controller.js';
import { FilesInToolsModule } from './in-tools/files-in-tools.module.js';
import { MessageFiles } from './message-files.service.js';
import { ReadFileTool } from './read-file-tool.service.js';
import { FileRecords } from './store/file-records.js';
import { StoredFilesModule } from './stored-files.module.js';
import { Uploads } from './uploads.service.js';

@Module({
  imports: [
    AssistantHttpModule,
    PlatformModule,
    GovernanceModule,
    ModelsModule,
    ToolsModule,
    AgentsModule,
    ConversationsModule,
    StoredFilesModule,
    FilesInToolsModule,
  ],
  controllers: [FilesController],
  providers: [FileRecords, MessageFiles, ReadFileTool, Uploads],
  exports: [MessageFiles, StoredFilesModule, Uploads],
})
export class FilesModule {}
