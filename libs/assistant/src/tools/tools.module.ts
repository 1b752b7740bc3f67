import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { GovernanceModule } from '../governance/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { PlatformModule } from '../platform/index.js';
import { Admissions } from './calls/admissions.service.js';
import { RegisteredVerifier } from './calls/approval-verifier.js';
import { Credentials } from './calls/credentials.service.js';
import { Handlers } from './calls/handlers.service.js';
import { StepRunner } from './calls/step-runner.service.js';
import { StoredCalls } from './calls/stored-calls.service.js';
import { ToolExecutor } from './calls/tool-executor.service.js';
import { DecoratedTools } from './catalog/decorated-tools.service.js';
import { EffectMethods } from './catalog/effect-methods.service.js';
import { NestEnhancers } from './catalog/nest-enhancers.service.js';
import { ToolCatalog } from './catalog/tool-catalog.service.js';
import { ToolDefinitions } from './catalog/tool-definitions.service.js';
import { ToolOffers } from './catalog/tool-offers.service.js';
import { Displays } from './display/displays.service.js';
import { RegisteredFiles } from './files/file-source.js';
import { ResultImages } from './files/result-images.service.js';
import { Previewer } from './previews/previewer.service.js';
import { Rehearsals } from './previews/rehearsal/rehearsals.service.js';
import { RouteCalls } from './routes/route-calls.service.js';
import { RouteTools } from './routes/route-tools.service.js';
import { ClaimCall } from './store/claim-call.transition.js';
import { EndCall } from './store/end-call.transition.js';
import { StartCall } from './store/start-call.transition.js';
import { ToolCallsRepository } from './store/tool-calls.repository.js';
import { ToolRecords } from './store/tool-records.js';
import { ToolInvoker } from './tool-invoker.service.js';

const shared = [
  Displays,
  EndCall,
  ClaimCall,
  RegisteredFiles,
  RegisteredVerifier,
  StartCall,
  ToolCallsRepository,
  ToolCatalog,
  ToolInvoker,
  ToolOffers,
];

@Module({
  imports: [DiscoveryModule, PlatformModule, AssistantHttpModule, GovernanceModule],
  providers: [
    ...shared,
    Admissions,
    Credentials,
    DecoratedTools,
    EffectMethods,
    Handlers,
    NestEnhancers,
    Previewer,
    Rehearsals,
    ResultImages,
    RouteCalls,
    RouteTools,
    StepRunner,
    StoredCalls,
    ToolDefinitions,
    ToolExecutor,
    ToolRecords,
  ],
  exports: shared,
})
export class ToolsModule {}
