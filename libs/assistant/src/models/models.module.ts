import { Module } from '@nestjs/common';
import { ChatModels } from './chat-models.service.js';

@Module({ providers: [ChatModels], exports: [ChatModels] })
export class ModelsModule {}
