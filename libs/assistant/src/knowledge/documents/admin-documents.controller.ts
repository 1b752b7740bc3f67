import { IsString } from 'class-validator';
import { z } from 'zod';
import {
  AdminController,
  notAnOperator,
  originOf,
  parseFields,
  ServesRecords,
  type SubjectReference,
  Subjects,
} from '../../governance/index.js';
import {
  type Accepts,
  BodyLimit,
  CurrentActor,
  CurrentCaller,
  Endpoint,
  HostServer,
  MaxChars,
  PageDto,
  PathParam,
  UncheckedBody,
  ValidQuery,
} from '../../http/index.js';
import {
  type Actor,
  AssistantError,
  type Caller,
  cleanText,
  hashJson,
  tenantKey,
} from '../../platform/index.js';
import {
  type ConversationsQuery,
  type DocumentChange,
  type DocumentSummary,
  documentSummarySchema,
  type KnowledgeCollection,
  knowledgeCollectionSchema,
  type KnowledgeDocument,
  knowledgeDocumentSchema,
  type Page,
  pageSchema,
} from '../../wire.js';
import { Collections } from '../collections.service.js';
import { sightOf, subjectOf, thoseInSight } from '../search/sight.js';
import { type Address, DocumentsRepository, type Summary } from '../store/documents.repository.js';
import type { Reach } from '../store/tables.js';
import { DocumentChanges } from './document-changes.service.js';
import { contentSchema, idField, isDocumentId, MAX_TEXT_CHARS } from './document-fields.js';

/** Room for the longest text, also if each character is sent as a `\u` escape. */
const MAX_BODY_BYTES = 7 * MAX_TEXT_CHARS;

const changeSchema = contentSchema.extend({ id: idField });

class DocumentsDto extends PageDto implements Accepts<DocumentsDto, ConversationsQuery> {
  @IsString() @MaxChars(500) search = '';
}

/**
 * An administrator works on their tenant's documents, and an operator on the shared ones. Being one
 * opens no text: a collection's policy and the role on a subject count as they do for anyone.
 */
@ServesRecords()
@AdminController('Administration', 'knowledge')
export class AdminDocumentsController {
  constructor(
    private readonly collections: Collections,
    private readonly documents: DocumentsRepository,
    private readonly changes: DocumentChanges,
    private readonly subjects: Subjects,
    server: HostServer,
  ) {
    // A long article outgrows the limit of the host's JSON parser.
    server.keepBodyFromHost('admin/knowledge/:collection/:id', 'after-sign-in');
  }

  @Endpoint('GET', {
    id: 'listCollections',
    summary: 'The collections of documents.',
    answers: { 200: z.array(knowledgeCollectionSchema) },
  })
  async listCollections(@CurrentActor() actor: Actor): Promise<KnowledgeCollection[]> {
    const open = await this.collections.openTo(actor, this.collections.all);
    const listed: KnowledgeCollection[] = [];
    for (const collection of this.collections.all) {
      const { id, description, policy = null } = collection;
      const documents = open.includes(collection)
        ? await this.documents.count(...(await this.viewOf(actor, id)))
        : 0;
      listed.push({ id, description, policy, documents });
    }
    return listed;
  }

  @Endpoint('GET :collection', {
    id: 'listDocuments',
    summary: 'The documents that the caller may see, by title.',
    answers: { 200: pageSchema(documentSummarySchema) },
  })
  async list(
    @CurrentActor() actor: Actor,
    @PathParam('collection') collection: string,
    @ValidQuery() { page, itemsPerPage, search }: DocumentsDto,
  ): Promise<Page<DocumentSummary>> {
    await this.requireOpen(actor, collection);
    const wanted = { page, itemsPerPage, search: cleanText(search).trim() };
    const { items, total } = await this.documents.list(
      ...(await this.viewOf(actor, collection)),
      wanted,
    );
    return { items: items.map((summary) => toSummary(summary, actor)), total };
  }

  @Endpoint('GET :collection/:id', {
    id: 'getDocument',
    summary: "A document with its text: the tenant's own, or else the shared one.",
    answers: { 200: knowledgeDocumentSchema },
  })
  async get(
    @CurrentActor() actor: Actor,
    @PathParam('collection') collection: string,
    @PathParam('id') id: string,
  ): Promise<KnowledgeDocument> {
    await this.requireOpen(actor, collection);
    const summary = await this.requireSeen(actor, { collection, tenantId: tenantKey(actor), id });
    const text = await this.documents.textOf(collection, summary);
    if (text === undefined) throw new AssistantError('assistant-document-not-found');
    return { ...toSummary(summary, actor), text };
  }

  @Endpoint('PUT :collection/:id', {
    id: 'saveDocument',
    summary: 'Add or replace a document. One that has a subject keeps it.',
    answers: { 200: documentSummarySchema },
  })
  @BodyLimit(MAX_BODY_BYTES)
  async save(
    @CurrentCaller() caller: Caller,
    @PathParam('collection') collection: string,
    @PathParam('id') id: string,
    @UncheckedBody<DocumentChange>(contentSchema) body: object,
  ): Promise<DocumentSummary> {
    const { actor } = caller;
    const { language } = this.collections.require(collection);
    const { title, text, ...given } = parseFields(changeSchema, { ...body, id });
    const address = { collection, tenantId: tenantKey(actor), id };
    const present = await this.documents.find(address);
    if (present && present.tenantId !== address.tenantId) throw notAnOperator();
    if (present && !(await this.maySee(actor, present))) {
      const message = 'The document with this id is about something on which you have no role.';
      throw new AssistantError('assistant-forbidden', { message });
    }
    const link = given.link || null;
    const described = { ...address, title, link, language, hash: hashJson([title, link, text]) };
    await this.changes.put(described, text, { origin: originOf(caller, null) });
    const saved = await this.documents.find(address);
    if (saved === undefined) throw new AssistantError('assistant-document-not-found');
    return toSummary(saved, actor);
  }

  @Endpoint('DELETE :collection/:id', {
    id: 'removeDocument',
    summary: 'Remove a document.',
    answers: { 204: null },
  })
  async remove(
    @CurrentCaller() caller: Caller,
    @PathParam('collection') collection: string,
    @PathParam('id') id: string,
  ): Promise<void> {
    this.collections.require(collection);
    const address = { collection, tenantId: tenantKey(caller.actor), id };
    const present = await this.requireSeen(caller.actor, address);
    if (present.tenantId !== address.tenantId) throw notAnOperator();
    if (!(await this.changes.remove(address, { origin: originOf(caller, null) })))
      throw new AssistantError('assistant-document-not-found');
  }

  private async requireOpen(actor: Actor, id: string): Promise<void> {
    if (await this.collections.isOpenTo(actor, this.collections.require(id))) return;
    const message = "Only those who pass the collection's policy may read its documents.";
    throw new AssistantError('assistant-forbidden', { message });
  }

  private async requireSeen(actor: Actor, address: Address): Promise<Summary> {
    const summary = isDocumentId(address.id) ? await this.documents.find(address) : undefined;
    if (summary && (await this.maySee(actor, summary))) return summary;
    throw new AssistantError('assistant-document-not-found');
  }

  private async maySee(actor: Actor, summary: Summary): Promise<boolean> {
    return (await thoseInSight(sightOf(actor, this.subjects), [summary])).length > 0;
  }

  /** The shelves that the actor reaches, and the subjects there on which they have a role. */
  private async viewOf(actor: Actor, collection: string): Promise<[Reach, SubjectReference[]]> {
    const reach = { collections: [collection], tenantId: tenantKey(actor) };
    return [reach, await sightOf(actor, this.subjects)(await this.documents.subjectsIn(reach))];
  }
}

function toSummary(summary: Summary, actor: Actor): DocumentSummary {
  const { id, title, link, tenantId, updatedAt } = summary;
  return {
    id,
    title,
    link,
    tenantId: tenantId || null,
    subject: subjectOf(summary),
    updatedAt: updatedAt.toISOString(),
    canEdit: tenantId === tenantKey(actor),
  };
}
