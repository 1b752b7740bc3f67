import { Column, Entity, PrimaryColumn } from 'typeorm';
import { tableOf } from '../../platform/index.js';
import type { AgentStateView, AgentVersion, ConsultationRoute, Preferences } from '../../wire.js';
import type { StoredSettings } from '../agent.js';
import type { GivenConsultation } from '../run/consultation-definition.js';

@Entity('agents')
export class AgentEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') source!: 'code' | 'admin';
  @Column('integer') version!: number;
  /** Above 1 where a deleted agent had this id before. The lower versions are that agent's. */
  @Column('integer') firstVersion!: number;
  @Column('integer', { nullable: true }) codeVersion!: number | null;
  @Column('jsonb', { nullable: true }) codeDefinition!: StoredSettings | null;
  /** An admin agent's settings, or an override, which names a policy only if it adds one. */
  @Column('jsonb', { nullable: true }) adminDefinition!: StoredSettings | null;
  /** By subject type. */
  @Column('jsonb') dataConsultations!: Record<string, GivenConsultation & { version: number }>;
  /** By subject type: the routes of a consultation that are turned off. */
  @Column('jsonb') closedRoutes!: Partial<Record<string, ConsultationRoute[]>>;
  @Column('boolean') hasCodeChanged!: boolean;
  @Column('boolean') isEnabled!: boolean;
  @Column('boolean') isPaused!: boolean;
  @Column('boolean') isStopped!: boolean;
  /** Shows a node that there has been a stop, even if it is over by the time the node looks. */
  @Column('integer') stopCount!: number;
  /** The row stays, so that an id and a version never come to mean something else. */
  @Column('boolean') isDeleted!: boolean;
  @Column('timestamptz') updatedAt!: Date;
}

/** Keeps the text behind every instruction hash in the audit. */
@Entity('agent_versions')
export class AgentVersionEntity {
  @PrimaryColumn('text') agentId!: string;
  @PrimaryColumn('integer') version!: number;
  @Column('text') change!: AgentVersion['change'];
  @Column('jsonb') definition!: StoredSettings;
  @Column('boolean') isEnabled!: boolean;
  @Column('text', { nullable: true }) savedBy!: string | null;
  @Column('timestamptz') savedAt!: Date;
}

export function stateOf({ isStopped, isEnabled, isPaused }: AgentEntity): AgentStateView {
  if (isStopped) return { state: 'stopped', offBeforeStop: !isEnabled };
  if (!isEnabled) return { state: 'off', offBeforeStop: false };
  return { state: isPaused ? 'paused' : 'active', offBeforeStop: false };
}

@Entity('configuration')
export class ConfigurationEntity {
  @PrimaryColumn('boolean') isOnlyRow!: true;
  /** Rises with every change, so that one small read tells a node whether it is current. */
  @Column('integer') stamp!: number;
}

/** The highest version is the application context. */
@Entity('context_versions')
export class ContextVersionEntity {
  @PrimaryColumn('integer') version!: number;
  @Column('text') text!: string;
  @Column('text', { nullable: true }) savedBy!: string | null;
  @Column('timestamptz') savedAt!: Date;
}

@Entity('preferences')
export class PreferencesEntity implements Preferences {
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('text') actorId!: string;
  @Column('integer') version!: number;
  @Column('text') style!: Preferences['style'];
  @Column('text') addressForm!: Preferences['addressForm'];
  @Column('text') responseLength!: Preferences['responseLength'];
  @Column('text') customInstructions!: string;
  /** Empty for the browser's or the page's. */
  @Column('text') language!: string;
}

/** A schema that a provider has refused, kept so that every node can tell an administrator. */
@Entity('tool_refusals')
export class ToolRefusalEntity {
  @PrimaryColumn('text') fingerprint!: string;
  @Column('timestamptz') refusedAt!: Date;
}

export const AGENTS = tableOf(AgentEntity);
export const AGENT_VERSIONS = tableOf(AgentVersionEntity);
export const CONFIGURATION = tableOf(ConfigurationEntity);
export const CONTEXT_VERSIONS = tableOf(ContextVersionEntity);
export const PREFERENCES = tableOf(PreferencesEntity);
export const TOOL_REFUSALS = tableOf(ToolRefusalEntity);

/** In a write: the columns of a guard that returns an agent's row. */
export const GUARDED_AGENT = AGENTS.as('guard').c;

/** The areas above may join it, and cannot change it. */
export const AGENTS_VIEW = AGENTS.view;
