import { Module } from '@nestjs/common';
import { FileReader } from './reading/file-reader.service.js';

@Module({ providers: [FileReader], exports: [FileReader] })
export class FilesModule {}
