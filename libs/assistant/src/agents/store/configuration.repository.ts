import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { Audit, Author } from '../../governance/index.js';
import {
  allRows,
  condition,
  Database,
  expression,
  firstRow,
  mapRead,
  NOW,
  type Read,
  sha256,
  type Write,
} from '../../platform/index.js';
import type { ContextChange, VersionsQuery } from '../../wire.js';
import {
  AgentEntity,
  AGENTS,
  CONFIGURATION,
  ConfigurationEntity,
  CONTEXT_VERSIONS,
  ContextVersionEntity,
} from './tables.js';

/** Everything that can change without a deploy, as it was at one moment. */
export interface Snapshot {
  stamp: number;
  agents: AgentEntity[];
  context: ContextVersionEntity | undefined;
  /** The results of the reads that other areas have included. */
  parts: Record<string, unknown>;
}

/** Commit this with every change of configuration. The other nodes poll the stamp to find out. */
export const RAISE_STAMP: Write = CONFIGURATION.where({})
  .update({ stamp: expression`${CONFIGURATION.c.stamp} + 1` })
  .asWrite();

const STAMP = CONFIGURATION.where({}).select(['stamp']);

/** Higher than it was for any change that committed before this statement began. */
export const NEXT_STAMP = expression<number>`((${STAMP}) + 1)`;

const LATEST_CONTEXT = expression<number>`(SELECT coalesce(max(${CONTEXT_VERSIONS.c.version}), 0) FROM ${CONTEXT_VERSIONS})`;

@Injectable()
export class ConfigurationRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {
    database.register(ConfigurationEntity, ContextVersionEntity);
  }

  async stamp(): Promise<number> {
    const [row] = await this.database.rows(STAMP);
    return row?.stamp ?? 0;
  }

  async snapshot(included: Record<string, Read<unknown>>): Promise<Snapshot> {
    const { stamp, agents, context, ...parts } = await this.database.read({
      ...included,
      stamp: mapRead(firstRow(STAMP), (row) => row?.stamp ?? 0),
      agents: allRows(AGENTS.where({}).orderBy('id').select()),
      context: firstRow(CONTEXT_VERSIONS.where({}).orderBy('-version').limit(1).select()),
    });
    return { stamp, agents, context, parts };
  }

  contextVersions({ before, limit }: VersionsQuery): Promise<ContextVersionEntity[]> {
    const where = before === undefined ? {} : { version: LessThan(before) };
    return this.database.using(ContextVersionEntity, (versions) =>
      versions.find({ where, order: { version: 'DESC' }, take: limit }),
    );
  }

  /** `undefined` if someone else saved first. Of two simultaneous saves, the primary key lets one through. */
  saveContext(
    author: Author,
    { text, expectedVersion }: ContextChange,
    defaultText: string,
  ): Promise<ContextVersionEntity | undefined> {
    const insertion = CONTEXT_VERSIONS.insert(
      { version: expression`${LATEST_CONTEXT} + 1`, text, savedBy: author.actorId, savedAt: NOW },
      condition`${LATEST_CONTEXT} = ${expectedVersion}`,
    );
    // The code's default may change with a deploy, so the first save keeps the text that it replaces.
    const replacesDefault = expectedVersion === 0 && defaultText !== '';
    const keeping = CONTEXT_VERSIONS.insert({
      version: 0,
      text: defaultText,
      savedBy: null,
      savedAt: NOW,
    });
    const details = { contextVersion: expectedVersion + 1, contextHash: sha256(text) };
    return this.database.commit(insertion.unlessTaken().asGuard('*'), [
      ...(replacesDefault ? [keeping.unlessTaken().asWrite()] : []),
      RAISE_STAMP,
      this.audit.event('AdminContextChanged', author.originFor(null), details),
    ]);
  }
}
