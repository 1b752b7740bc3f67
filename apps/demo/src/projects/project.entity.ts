import type { Role } from 'nest-assistant';
import { Column, Entity, Index, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

export const PROJECT_STATUSES = ['active', 'on-hold', 'done'] as const;

export type ProjectStatus = (typeof PROJECT_STATUSES)[number];

@Entity('demo_projects')
export class Project {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @Column('text') status!: ProjectStatus;
  /** Rises when the status changes. */
  @Column('integer') version!: number;
  @Column('integer') budget!: number;
  /** By person. */
  @Column('jsonb') roles!: Partial<Record<string, Role>>;
}

@Entity('demo_notes')
export class Note {
  @PrimaryGeneratedColumn() id!: number;
  @Index() @Column('text') projectId!: string;
  @Column('text') authorId!: string;
  @Column('text') text!: string;
}

@Entity('demo_issues')
export class Issue {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') projectId!: string;
  @Column('text') reporterId!: string;
  @Column('text') title!: string;
}
