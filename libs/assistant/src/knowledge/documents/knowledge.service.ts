import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { SubjectLike } from '../../agents/index.js';
import { FileReader } from '../../files/index.js';
import { isUsableId, type SubjectReference, Subjects } from '../../governance/index.js';
import {
  AssistantError,
  hashJson,
  invalidField,
  isBlank,
  isLongerThan,
  isRehearsal,
  Lifecycle,
  normalise,
  optionalIdSchema,
  parseOrRefuse,
  Settings,
  sha256,
  Tenancy,
} from '../../platform/index.js';
import { type Collection, Collections } from '../collections.service.js';
import { DocumentsRepository } from '../store/documents.repository.js';
import { SHARED } from '../store/tables.js';
import { DocumentChanges } from './document-changes.service.js';
import { contentSchema, idField, MAX_TEXT_CHARS } from './document-fields.js';

/** A PDF, DOCX, XLSX, CSV, Markdown or text file. */
export interface DocumentFile {
  name: string;
  content: Uint8Array;
}

export type DocumentInput = {
  id: string | number;
  title: string;
  /** Where a citation leads: a path or an http(s) URL. */
  link?: string | null;
  /** Without one, all tenants share the document. */
  tenantId?: string | null;
  /** Only those with a role on it find the document. */
  subject?: SubjectLike | null;
} & ({ text: string; file?: undefined } | { file: DocumentFile; text?: undefined });

export interface KnowledgeChangeOptions {
  /** An open transaction: TypeORM's `EntityManager`, or what the option `transactions` takes. */
  tx?: unknown;
}

const INVALID = 'assistant-validation';

/** Strict, because a misspelt `tenantId` or `subject` would show a document to everyone. */
const fieldsSchema = z.strictObject({
  ...contentSchema.partial({ text: true }).shape,
  id: idField,
  file: z.object({ name: z.string(), content: z.instanceof(Uint8Array) }).optional(),
  tenantId: optionalIdSchema,
  subject: z.unknown().optional(),
});

const documentSchema = fieldsSchema.refine(
  ({ text, file }) => (text === undefined) !== (file === undefined),
  {
    path: ['text'],
    error: 'give either text or file',
  },
);

/** So that `remove` takes what `put` took. */
const addressSchema = fieldsSchema.partial({ title: true });

const optionsSchema = z.strictObject({ tx: z.unknown().optional() });

/**
 * Keeps the documents that agents and people search.
 *
 * @example
 * await dataSource.transaction(async (tx) => {
 *   const { id, title, body } = await tx.save(article);
 *   await knowledge.put('help', { id, title, text: body, link: `/help/${id}` }, { tx });
 * });
 */
@Injectable()
export class Knowledge {
  private isReady = false;

  /** @internal */
  constructor(
    private readonly collections: Collections,
    private readonly changes: DocumentChanges,
    private readonly documents: DocumentsRepository,
    private readonly files: FileReader,
    private readonly subjects: Subjects,
    private readonly tenancy: Tenancy,
    private readonly settings: Settings,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('prepare', () => (this.isReady = true));
  }

  /**
   * Adds a document, or replaces the one with its id and tenant. It is found as soon as this resolves
   * or, with `tx`, commits. In a rehearsal it only checks the document.
   */
  async put(
    collection: string,
    document: DocumentInput,
    options: KnowledgeChangeOptions = {},
  ): Promise<void> {
    if (!this.isOn()) return;
    const { language } = this.require(collection);
    const tx = await transactionIn(options);
    const given = await parseOrRefuse(documentSchema, document, 'document', INVALID);
    const { id, title, text = '', file, tenantId = SHARED } = given;
    const subject = given.subject == null ? null : this.referenceTo(given.subject);
    if (isRehearsal()) return;
    const isTenantUnknown =
      subject !== null &&
      tenantId === SHARED &&
      !(await this.isKnownToBeShared(subject, document.tenantId === null, tx));
    if (tx === undefined) await this.tenancy.note(tenantId);

    const link = given.link || null;
    const hash = hashJson([title, link, file ? fingerprintOf(file) : text]);
    const described = {
      collection,
      tenantId,
      id,
      title,
      link,
      subject,
      isTenantUnknown,
      hash,
      language,
    };
    if (file && tx === undefined && (await this.documents.has(described))) return;
    await this.changes.put(described, file ? await this.textOf(file) : text, { tx });
  }

  /** Takes a document's id, or `{ id, tenantId }` for one of a tenant. Says whether there was such a document. */
  async remove(
    collection: string,
    document: string | number | Pick<DocumentInput, 'id' | 'tenantId'>,
    options: KnowledgeChangeOptions = {},
  ): Promise<boolean> {
    if (!this.isOn()) return false;
    this.require(collection);
    const tx = await transactionIn(options);
    const named = typeof document === 'object' ? document : { id: document };
    const { id, tenantId = SHARED } = await parseOrRefuse(
      addressSchema,
      named,
      'document',
      INVALID,
    );
    return !isRehearsal() && this.changes.remove({ collection, tenantId, id }, { tx });
  }

  private isOn(): boolean {
    if (!this.settings.enabled || this.isReady) return this.settings.enabled;
    const message = 'The assistant has not started yet: wait for onApplicationBootstrap.';
    throw new AssistantError('assistant-storage-unavailable', { message });
  }

  private require(id: string): Collection {
    const collection = this.collections.find(id);
    if (collection) return collection;
    const message = `The collection "${id}" is not in knowledge.collections.`;
    throw new AssistantError('assistant-collection-not-found', { message });
  }

  private referenceTo(subject: unknown): SubjectReference {
    const reference = this.subjects.requireReference(subject);
    if (!this.subjects.hasType(reference.type))
      throw invalidField('subject', 'not-found', `There is no subject type "${reference.type}".`);
    if (!isUsableId(reference.id))
      throw invalidField('subject', 'invalid', "The subject's id is empty, too long or malformed.");
    return reference;
  }

  /** Refuses a subject that is, or may be, a tenant's, as soon as the host is known to have tenants. */
  private async isKnownToBeShared(
    subject: SubjectReference,
    isSaidToBe: boolean,
    tx: unknown,
  ): Promise<boolean> {
    // A resolver would take a second connection while the host holds one.
    const found = tx === undefined ? await this.subjects.locate(subject) : undefined;
    if (found ? found.tenantId === undefined : isSaidToBe) return true;
    if (!found && !(await this.documents.hostHasTenants(tx))) return false;
    throw new AssistantError('assistant-tenant-required', {
      message:
        'The application has tenants, and a document with a subject names none. Give tenantId, which is null if all tenants share the subject.',
      errors: { tenantId: ['required'] },
    });
  }

  private async textOf({ name, content }: DocumentFile): Promise<string> {
    const read = await this.files.read({ name, open: async () => [content] });
    if (read.kind === 'image')
      throw invalidField('file', 'invalid', 'The file is an image, which has no text to search.');
    const text = normalise(
      read.sections.map(({ title, text }) => (title ? `# ${title}\n${text}` : text)).join('\n\n'),
    );
    if (isBlank(text)) throw invalidField('file', 'invalid', 'The file has no text.');
    if (!isLongerThan(text, MAX_TEXT_CHARS)) return text;
    const message = `The file has more than ${MAX_TEXT_CHARS} characters of text. Put it in parts.`;
    throw invalidField('file', 'too-long', message);
  }
}

async function transactionIn(options: KnowledgeChangeOptions): Promise<unknown> {
  return (await parseOrRefuse(optionsSchema, options, 'options', INVALID)).tx ?? undefined;
}

function fingerprintOf({ name, content }: DocumentFile): string[] {
  return [name, sha256(content)];
}
