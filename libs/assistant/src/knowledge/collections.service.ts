import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { CodeAgents } from '../agents/index.js';
import {
  type Actor,
  AssistantError,
  dashCaseIdSchema,
  Database,
  isRecord,
  Lifecycle,
  OptionReader,
  Policies,
  StartupProblems,
} from '../platform/index.js';
import { WordIndexRepository } from './store/word-index.repository.js';

export interface CollectionOptions {
  /** In dash-case. */
  id: string;
  /** What is in it. An agent decides by this when to search. */
  description: string;
  /** Only those who pass this policy find its documents. */
  policy?: string;
  /** One of PostgreSQL's stemmers, such as `dutch`, or `simple` for none. `english` unless given. */
  language?: string;
}

/** The part of LangChain's `Embeddings` that the library uses. */
export interface EmbeddingModel {
  embedDocuments(texts: string[]): Promise<number[][]>;
  embedQuery(text: string): Promise<number[]>;
  model?: unknown;
}

export interface KnowledgeOptions {
  collections: readonly CollectionOptions[];
  /** Adds a search by meaning to that by words. It needs pgvector. */
  embeddings?: EmbeddingModel;
}

export type Collection = CollectionOptions & { language: string };

const optionSchema = z.strictObject({
  collections: z.array(
    z.strictObject({
      id: dashCaseIdSchema,
      description: z.string().trim().min(1, 'is blank'),
      policy: z.string().min(1).optional(),
      language: z.string().default('english'),
    }),
  ),
  embeddings: z
    .custom<EmbeddingModel>(
      (given) =>
        isRecord(given) &&
        typeof given.embedDocuments === 'function' &&
        typeof given.embedQuery === 'function',
      "must be one of LangChain's embedding models, with embedDocuments and embedQuery",
    )
    .optional(),
});

/** The option `knowledge`. */
@Injectable()
export class Collections {
  readonly all: readonly Collection[];
  readonly embeddings?: EmbeddingModel;

  constructor(
    options: OptionReader,
    private readonly agents: CodeAgents,
    private readonly policies: Policies,
    private readonly index: WordIndexRepository,
    private readonly problems: StartupProblems,
    database: Database,
    lifecycle: Lifecycle,
  ) {
    const given = options.read('knowledge', optionSchema.default({ collections: [] }));
    this.all = given?.collections ?? [];
    this.embeddings = given?.embeddings;
    // With a faulty option, every agent would seem to name an unknown collection.
    if (given) lifecycle.on('load', () => this.checkNames());
    if (this.all.length > 0) lifecycle.on('load', () => database.isOpen && this.checkLanguages());
  }

  find(id: string): Collection | undefined {
    return this.all.find((collection) => collection.id === id);
  }

  require(id: string): Collection {
    const collection = this.find(id);
    if (collection === undefined) throw new AssistantError('assistant-collection-not-found');
    return collection;
  }

  isOpenTo(actor: Actor, { policy }: Collection): Promise<boolean> {
    return this.policies.passes(actor, policy);
  }

  async openTo(actor: Actor, collections: readonly Collection[]): Promise<Collection[]> {
    const isOpen = await Promise.all(collections.map((each) => this.isOpenTo(actor, each)));
    return collections.filter((_, at) => isOpen[at]);
  }

  private checkNames(): void {
    for (const collection of this.all) {
      const { id, policy } = collection;
      if (this.find(id) !== collection) this.problems.add(placeOf(id), 'the id is used twice');
      this.policies.expect(policy, placeOf(id));
    }
    for (const { id, settings } of this.agents.all) {
      for (const unknown of settings.knowledge?.filter((each) => !this.find(each)) ?? []) {
        const problem = `the collection "${unknown}" is not in knowledge.collections`;
        this.problems.add(`agents[${id}]`, problem);
      }
    }
  }

  private async checkLanguages(): Promise<void> {
    const known = await this.index.languages();
    for (const { id, language } of this.all) {
      if (known.includes(language)) continue;
      this.problems.add(`${placeOf(id)}.language`, `must be one of ${known.join(', ')}`);
    }
  }
}

function placeOf(id: string): string {
  return `knowledge.collections[${id}]`;
}
