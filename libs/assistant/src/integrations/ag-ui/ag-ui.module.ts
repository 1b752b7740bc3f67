import { Module } from '@nestjs/common';
import { AssistantHttpModule } from '../../http/index.js';
import { PlatformModule } from '../../platform/index.js';
import { FrontEndsModule } from '../front-ends/front-ends.module.js';
import { AgUiRuns } from './ag-ui-runs.service.js';
import { AgUiController } from './ag-ui.controller.js';

@Module({
  imports: [AssistantHttpModule, PlatformModule, FrontEndsModule],
  controllers: [AgUiController],
  providers: [AgUiRuns],
})
export class AgUiModule {}
