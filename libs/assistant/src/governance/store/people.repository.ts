import { Injectable } from '@nestjs/common';
import {
  abbreviate,
  Actors,
  allRows,
  cleanText,
  condition,
  Database,
  expression,
  type Expression,
  NOW,
  oneOf,
  toSingleLine,
  withDeadline,
} from '../../platform/index.js';
import type { Origin } from '../audit.js';
import { NOTE_PERSON, PEOPLE, PersonEntity } from './tables.js';

const MAX_NAME_CHARS = 200;
/** A name is not worth a page that hangs. */
const DIRECTORY_TIMEOUT_MS = 1000;

/** Gives the id itself for someone whose name is not known, or has been erased. */
export type NameOf = (actorId: string) => string;

function tidy(name: string | undefined): string | undefined {
  return abbreviate(toSingleLine(cleanText(name ?? '')), MAX_NAME_CHARS) || undefined;
}

/**
 * The actor's id, by a function of the database that also stores their name. It is a part of the audit
 * event of what they did, so it needs no statement of its own. It locks no row while the name is the
 * same and less than a day old.
 */
export function notingName({ tenantId, actorId, actorName }: Origin): Expression<string | null> {
  const called = tidy(actorName);
  return called === undefined
    ? expression`${actorId}::text`
    : expression`${NOTE_PERSON}(${tenantId}::text, ${actorId}::text, ${called}::text, ${NOW})`;
}

/** For a list that spans tenants, or is too long to ask the host's directory about. */
export function storedNameOf<Id extends string | null>(
  tenantId: Expression<string>,
  actorId: Expression<Id>,
): Expression<string | Id> {
  return expression`coalesce(${PEOPLE.where({ tenantId }, condition`${PEOPLE.c.actorId} = ${actorId}`).value('name')}, ${actorId})`;
}

/** People's names, as they were when each last wrote, started a run, decided, gave feedback or administered. */
@Injectable()
export class People {
  constructor(
    private readonly database: Database,
    private readonly actors: Actors,
  ) {
    database.register(PersonEntity);
  }

  /**
   * One statement, or none without ids. The host's directory is asked for those who have not acted
   * under a name, and never for someone who was erased. `tenantId` is `''` for none.
   */
  async namesOf(tenantId: string, actorIds: Iterable<string | null | undefined>): Promise<NameOf> {
    const ids = [...new Set(actorIds)].filter((id) => typeof id === 'string');
    if (ids.length === 0) return (id) => id;
    const known = PEOPLE.where({ tenantId, actorId: oneOf(ids) });
    const { rows } = await this.database.read({ rows: allRows(known.select(['actorId', 'name'])) });
    const names = new Map(rows.map(({ actorId, name }) => [actorId, name ?? undefined]));
    const others = ids.filter((id) => !names.has(id) && !id.startsWith('agent:'));
    await Promise.all(others.map(async (id) => names.set(id, await this.lookUp(tenantId, id))));
    return (id) => names.get(id) ?? id;
  }

  /** A directory that fails is reported where it is called. */
  private async lookUp(tenantId: string, id: string): Promise<string | undefined> {
    const find = () => this.actors.find({ id, tenantId: tenantId || undefined });
    const found = await withDeadline(DIRECTORY_TIMEOUT_MS, find).catch(() => undefined);
    return tidy(found?.name);
  }
}
