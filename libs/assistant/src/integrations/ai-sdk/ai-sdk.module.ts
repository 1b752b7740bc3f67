import { Module } from '@nestjs/common';
import { AssistantHttpModule } from '../../http/index.js';
import { PlatformModule } from '../../platform/index.js';
import { FrontEndsModule } from '../front-ends/front-ends.module.js';
import { HubModule } from '../hub/hub.module.js';
import { AiSdkChats } from './ai-sdk-chats.service.js';
import { AiSdkController } from './ai-sdk.controller.js';

@Module({
  imports: [AssistantHttpModule, PlatformModule, FrontEndsModule, HubModule],
  controllers: [AiSdkController],
  providers: [AiSdkChats],
})
export class AiSdkModule {}
