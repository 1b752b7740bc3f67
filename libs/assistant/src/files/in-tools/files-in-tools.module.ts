import { Module } from '@nestjs/common';
import { PlatformModule } from '../../platform/index.js';
import { ToolsModule } from '../../tools/index.js';
import { StoredFilesModule } from '../stored-files.module.js';
import { FilesForCalls } from './files-for-calls.service.js';
import { ImagesRepository } from './store/images.repository.js';

/** Files for tools, and images for the model. */
@Module({
  imports: [PlatformModule, StoredFilesModule, ToolsModule],
  providers: [FilesForCalls, ImagesRepository],
})
export class FilesInToolsModule {}
