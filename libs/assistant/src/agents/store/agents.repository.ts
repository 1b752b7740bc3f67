import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import {
  ALWAYS,
  condition,
  type Condition,
  Database,
  expression,
  type Expression,
  fromGuard,
  type Guard,
  GUARD,
  json,
  NOW,
  query,
  type Write,
} from '../../platform/index.js';
import { MCP_CLIENT_ID } from '../../tools/index.js';
import type { ConsultationRoute, VersionsQuery } from '../../wire.js';
import type { GivenConsultation } from '../run/consultation-definition.js';
import {
  AGENT_VERSIONS,
  AgentEntity,
  AGENTS,
  AgentVersionEntity,
  GUARDED_AGENT,
} from './tables.js';

type AgentId = string | Expression<string>;

const { c } = AGENTS;
/** It has a name of its own, because the statement around it may have the table too. */
const CHECKED = AGENTS.as('checked_agent');
const IS_WORKING = condition`${CHECKED.c.isEnabled} AND NOT ${CHECKED.c.isStopped} AND NOT ${CHECKED.c.isDeleted}`;

export const NEXT_VERSION = expression<number>`${c.version} + 1`;

/** For the details of an audit event, after a guard that returns the agent's row. */
export const SAVED_VERSION = query`SELECT ${GUARDED_AGENT.version} AS "agentVersion" FROM ${GUARD}`;

const { source, adminDefinition: admin, codeDefinition: code } = GUARDED_AGENT;

/** An override is merged with the code's settings, so that a version can be read without that code. */
const SAVED_DEFINITION = expression<AgentVersionEntity['definition']>`(
  SELECT coalesce(${admin}, ${code}) || jsonb_build_object(
    'requiredPolicy', coalesce(${admin} ->> 'requiredPolicy', ${code} ->> 'requiredPolicy'),
    'run', CASE
      WHEN ${source} = 'admin' THEN ${admin} -> 'run'
      WHEN ${admin} -> 'run' IS DISTINCT FROM 'null'
        THEN (${code} -> 'run') || coalesce(${admin} -> 'run', '{}') END)
  FROM ${GUARD})`;

function hasConsultationVersion(subjectType: string, version: number): Condition {
  return condition`coalesce((${c.dataConsultations} -> ${subjectType}::text ->> 'version')::int, 0) = ${version}`;
}

@Injectable()
export class AgentsRepository {
  constructor(private readonly database: Database) {
    database.register(AgentEntity, AgentVersionEntity);
  }

  /**
   * False in every statement that begins after the kill switch has answered. It takes no lock,
   * since a steady flow of shared locks could keep the kill switch itself waiting. So a statement that
   * overlaps a stop may pass, and the work that it starts must check again: a turn does so once it
   * can be cancelled, and an approved call when it takes its lease.
   */
  isWorking(agentId: AgentId): Condition {
    if (agentId === MCP_CLIENT_ID) return ALWAYS;
    return CHECKED.where({ id: agentId }, IS_WORKING).exists();
  }

  /** Working and not paused, so that its runs may go on. */
  isActive(agentId: AgentId): Condition {
    return CHECKED.where({ id: agentId, isPaused: false }, IS_WORKING).exists();
  }

  isStopped(agentId: AgentId): Condition {
    return CHECKED.where({ id: agentId, isStopped: true }).exists();
  }

  /** It rises with each stop. Work that stores it can notice a stop that has since been released. */
  stopCountOf(agentId: AgentId): Expression<number> {
    return expression`coalesce(${CHECKED.where({ id: agentId }).value('stopCount')}, 0)`;
  }

  findVersions(agentId: string, { before, limit }: VersionsQuery): Promise<AgentVersionEntity[]> {
    const older = before === undefined ? {} : { version: LessThan(before) };
    return this.database.using(AgentVersionEntity, (versions) =>
      versions.find({ where: { agentId, ...older }, order: { version: 'DESC' }, take: limit }),
    );
  }

  /** Its guard must return the agent's row. It adds nothing if the version has not risen. */
  keepVersion(change: AgentVersionEntity['change'], savedBy: string | null): Write {
    return AGENT_VERSIONS.insert({
      agentId: fromGuard('id'),
      version: fromGuard('version'),
      change,
      definition: SAVED_DEFINITION,
      isEnabled: fromGuard('isEnabled'),
      savedBy,
      savedAt: NOW,
    })
      .unlessTaken()
      .asWrite();
  }

  /** A consultation is stored in its agent's row, with a version of its own. A new one expects 0. */
  saveConsultation(
    id: string,
    subjectType: string,
    given: GivenConsultation,
    expectedVersion: number,
  ): Guard {
    const saved = json({ [subjectType]: { ...given, version: expectedVersion + 1 } });
    return AGENTS.where(
      { id, isDeleted: false },
      hasConsultationVersion(subjectType, expectedVersion),
    )
      .update({ dataConsultations: expression`${c.dataConsultations} || ${saved}::jsonb` })
      .asGuard();
  }

  /** Its closed routes are forgotten too, unless `keepsSwitches`. */
  deleteConsultation(
    id: string,
    subjectType: string,
    expectedVersion: number,
    keepsSwitches: boolean,
  ): Guard {
    return AGENTS.where({ id }, hasConsultationVersion(subjectType, expectedVersion))
      .update({
        dataConsultations: expression`${c.dataConsultations} - ${subjectType}::text`,
        closedRoutes: expression`${c.closedRoutes} - ${keepsSwitches ? '' : subjectType}::text`,
      })
      .asGuard();
  }

  closeRoutes(
    { id, version }: AgentEntity,
    subjectType: string,
    closed: ConsultationRoute[],
  ): Guard<AgentEntity> {
    return AGENTS.where({ id, version })
      .update({
        version: NEXT_VERSION,
        closedRoutes: expression`${c.closedRoutes} || ${json({ [subjectType]: closed })}::jsonb`,
        updatedAt: NOW,
      })
      .asGuard('*');
  }
}
