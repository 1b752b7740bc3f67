import { path, type RequestOptions, type Transport } from '../transport.js';
import type {
  ConversationsQuery,
  DocumentChange,
  DocumentSummary,
  KnowledgeCollection,
  KnowledgeDocument,
  KnowledgeQuery,
  Page,
  Passage,
} from '../wire/index.js';

/** The company's documents, as the caller may see them. */
export class KnowledgeRoutes {
  /** @internal */
  constructor(private readonly transport: Transport) {}

  /** Best first, and one passage for each document. */
  search(collection: string, query: KnowledgeQuery, options?: RequestOptions): Promise<Passage[]> {
    return this.transport.json('GET', path`knowledge/${collection}/search`, { ...options, query });
  }
}

/** The documents of the collections, for administrators. */
export class AdminKnowledgeRoutes {
  /** @internal */
  constructor(private readonly transport: Transport) {}

  collections(options?: RequestOptions): Promise<KnowledgeCollection[]> {
    return this.transport.json('GET', 'admin/knowledge', options);
  }

  /** By title. `search` matches titles and ids. */
  list(
    collection: string,
    query: ConversationsQuery = {},
    options?: RequestOptions,
  ): Promise<Page<DocumentSummary>> {
    return this.transport.json('GET', path`admin/knowledge/${collection}`, { ...options, query });
  }

  get(collection: string, id: string, options?: RequestOptions): Promise<KnowledgeDocument> {
    return this.transport.json('GET', path`admin/knowledge/${collection}/${id}`, options);
  }

  put(
    collection: string,
    id: string,
    body: DocumentChange,
    options?: RequestOptions,
  ): Promise<DocumentSummary> {
    const route = path`admin/knowledge/${collection}/${id}`;
    return this.transport.json('PUT', route, { ...options, body });
  }

  remove(collection: string, id: string, options?: RequestOptions): Promise<void> {
    const route = path`admin/knowledge/${collection}/${id}`;
    return this.transport.withoutAnswer('DELETE', route, options);
  }
}
