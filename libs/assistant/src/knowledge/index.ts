// The company's documents, and the search in them.
export type { CollectionOptions, EmbeddingModel, KnowledgeOptions } from './collections.service.js';
export {
  type DocumentFile,
  type DocumentInput,
  Knowledge,
  type KnowledgeChangeOptions,
} from './documents/knowledge.service.js';
export { KnowledgeModule } from './knowledge.module.js';
