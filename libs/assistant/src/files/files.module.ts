import { Module } from '@nestjs/common';
import { ConversationsModule } from '../conversations/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { PlatformModule } from '../platform/index.js';
import { FilesController } from './files.controller.js';
import { StoredFilesModule } from './stored-files.module.js';
import { Uploads } from './uploads.service.js';

@Module({
  imports: [AssistantHttpModule, PlatformModule, ConversationsModule, StoredFilesModule],
  controllers: [FilesController],
  providers: [Uploads],
  exports: [StoredFilesModule],
})
export class FilesModule {}
