import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { EngineModule } from '../engine/index.js';
import { FilesModule } from '../files/index.js';
import { GovernanceModule } from '../governance/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { PlatformModule } from '../platform/index.js';
import { ToolsModule } from '../tools/index.js';
import { Collections } from './collections.service.js';
import { AdminDocumentsController } from './documents/admin-documents.controller.js';
import { DocumentChanges } from './documents/document-changes.service.js';
import { IndexKeeper } from './documents/index-keeper.service.js';
import { Knowledge } from './documents/knowledge.service.js';
import { Embedder } from './embeddings/embedder.service.js';
import { EmbeddingProvider } from './embeddings/embedding-provider.service.js';
import { MeaningSearch } from './embeddings/meaning-search.service.js';
import { PassageSearch } from './search/passage-search.service.js';
import { SearchTool } from './search/search-tool.service.js';
import { SearchController } from './search/search.controller.js';
import { WordSearch } from './search/word-search.service.js';
import { AskersRepository } from './store/askers.repository.js';
import { DocumentsRepository } from './store/documents.repository.js';
import { KnowledgeRecords } from './store/knowledge-records.js';
import { VectorsRepository } from './store/vectors.repository.js';
import { WordIndexRepository } from './store/word-index.repository.js';

@Module({
  imports: [
    AgentsModule,
    AssistantHttpModule,
    EngineModule,
    FilesModule,
    GovernanceModule,
    PlatformModule,
    ToolsModule,
  ],
  controllers: [AdminDocumentsController, SearchController],
  providers: [
    AskersRepository,
    Collections,
    DocumentChanges,
    DocumentsRepository,
    Embedder,
    EmbeddingProvider,
    IndexKeeper,
    Knowledge,
    KnowledgeRecords,
    MeaningSearch,
    PassageSearch,
    SearchTool,
    VectorsRepository,
    WordIndexRepository,
    WordSearch,
  ],
  exports: [Knowledge],
})
export class KnowledgeModule {}
