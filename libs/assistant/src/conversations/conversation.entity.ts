import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Its status is not stored here: it is that of its open turn, if it has one. */
@Entity('conversations')
export class ConversationEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') kind!: 'chat';
  @Column('text') tenantId!: string;
  @Column('text', { nullable: true }) ownerId!: string | null;
  @Column('text') agentId!: string;
  @Column('integer') agentVersion!: number;
  @Column('text', { nullable: true }) title!: string | null;
  /** Folded here, so that a search does not depend on the database's collation. */
  @Column('text', { nullable: true }) searchTitle!: string | null;
  @Column('integer') lastSequence!: number;
  /** Once set, every mutation in it needs approval. */
  @Column('boolean') hasOutsideText!: boolean;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
  @Column('timestamptz', { nullable: true }) archivedAt!: Date | null;
}
