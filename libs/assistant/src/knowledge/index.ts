// The company's documents, and the search in them.
export { KnowledgeModule } from './knowledge.module.js';
export type { KnowledgeOptions } from './collections.service.js';
