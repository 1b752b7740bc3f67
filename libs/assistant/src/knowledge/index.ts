// The company's documents, and the search in them.
export { KnowledgeModule } from './knowledge.module.js';
