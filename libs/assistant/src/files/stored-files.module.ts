import { Module } from '@nestjs/common';
import { PlatformModule } from '../platform/index.js';
import { HostStore } from './host-store.service.js';
import { FileReader } from './reading/file-reader.service.js';
import { FilesRepository } from './store/files.repository.js';
import { StoredFiles } from './stored-files.service.js';

const shared = [FileReader, FilesRepository, HostStore, StoredFiles];

/** Reading and keeping files, which both uploads and tools need. */
@Module({ imports: [PlatformModule], providers: shared, exports: shared })
export class StoredFilesModule {}
