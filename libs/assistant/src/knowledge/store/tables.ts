import { Column, Entity, PrimaryColumn } from 'typeorm';
import { oneOf, tableOf, type Test } from '../../platform/index.js';

/** The `tenantId` of a document that all tenants share. */
export const SHARED = '';

/** A tenant's documents in one collection, or the shared ones. Each shelf has an index of its own. */
export interface Shelf {
  collection: string;
  tenantId: string;
}

/** Some collections, as one tenant sees them. */
export interface Reach {
  collections: readonly string[];
  tenantId: string;
}

export function shelvesIn({ collections, tenantId }: Reach): Record<keyof Shelf, Test<string>> {
  return { collection: oneOf(collections), tenantId: oneOf([SHARED, tenantId]) };
}

/** A tenant finds no document whose own tenant is unknown. */
export function findableIn({ tenantId }: Reach): { isTenantUnknown?: false } {
  return tenantId === SHARED ? {} : { isTenantUnknown: false };
}

export function documentsIn(
  reach: Reach,
): Record<keyof Shelf, Test<string>> & { isTenantUnknown?: false } {
  return { ...shelvesIn(reach), ...findableIn(reach) };
}

/** One row has all of a document, so two puts at once cannot leave a mixture. */
@Entity('knowledge_documents')
export class DocumentEntity {
  /** Of this version. A change takes a new one, so whatever the index still has of the old finds nothing. */
  @Column('integer') key!: number;
  @PrimaryColumn('text') collection!: string;
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('text') id!: string;
  @Column('text') title!: string;
  @Column('text', { nullable: true }) link!: string | null;
  @Column('text', { nullable: true }) subjectType!: string | null;
  @Column('text', { nullable: true }) subjectId!: string | null;
  /** Its subject may be some tenant's, so no tenant finds it: two may each have a subject with that id. */
  @Column('boolean') isTenantUnknown!: boolean;
  /** Of the title, the link, and the text or the file. */
  @Column('text') hash!: string;
  /** The one that its terms were stemmed in. */
  @Column('text') language!: string;
  /** In terms, with their repeats. */
  @Column('integer') length!: number;
  /** How much work it is to index: its distinct terms, and at least `MIN_SIZE`. */
  @Column('integer') size!: number;
  @Column('timestamptz') updatedAt!: Date;
  /** For each stem, where it stands: see `placesOfWords`. */
  @Column('jsonb') terms!: Record<string, string>;
  /** Joined, they are its text. */
  @Column('text', { array: true }) passages!: string[];
}

/** A version that is in no segment yet, or one that is gone and still has to leave its segment. A trigger adds them. */
@Entity('knowledge_changes')
export class ChangeEntity {
  @PrimaryColumn('text') collection!: string;
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('boolean') isRemoval!: boolean;
  @PrimaryColumn('integer') key!: number;
  @Column('integer') size!: number;
  @Column('timestamptz') changedAt!: Date;
}

/** A batch of one shelf's documents, with their totals. It never changes: another takes its place. */
@Entity('knowledge_segments')
export class SegmentEntity {
  @PrimaryColumn('integer') id!: number;
  @Column('text') collection!: string;
  @Column('text') tenantId!: string;
  @Column('integer') documents!: number;
  @Column('double precision') length!: number;
  @Column('integer') size!: number;
  @Column('integer', { array: true }) keys!: number[];
}

/** The documents of a segment that have a term. */
@Entity('knowledge_postings')
export class PostingEntity {
  @PrimaryColumn('integer') segmentId!: number;
  @PrimaryColumn('text') term!: string;
  /** See `ENTRY_BYTES`. */
  @Column('bytea') entries!: Buffer;
}

/** An embedding model, known by what it makes of one fixed sentence. */
@Entity('knowledge_models')
export class ModelEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @Column('real', { array: true }) sample!: number[];
  @Column('timestamptz') createdAt!: Date;
}

/** How far the embedding of a document has come. One without a row has not been begun. */
@Entity('knowledge_embeddings')
export class EmbeddingEntity {
  @PrimaryColumn('integer') key!: number;
  @Column('text') modelId!: string;
  @Column('integer') attempts!: number;
  /** When the next attempt may begin, and `null` once every passage has its vector. */
  @Column('timestamptz', { nullable: true }) dueAt!: Date | null;
}

@Entity('knowledge_vectors')
export class VectorEntity {
  @PrimaryColumn('integer') key!: number;
  /** The passage's number, from 1. */
  @PrimaryColumn('integer') place!: number;
  @Column('text') modelId!: string;
  @Column('real', { array: true }) vector!: number[];
}

export const DOCUMENTS = tableOf(DocumentEntity);
export const CHANGES = tableOf(ChangeEntity);
export const SEGMENTS = tableOf(SegmentEntity);
export const POSTINGS = tableOf(PostingEntity);
export const MODELS = tableOf(ModelEntity);
export const EMBEDDINGS = tableOf(EmbeddingEntity);
export const VECTORS = tableOf(VectorEntity);
