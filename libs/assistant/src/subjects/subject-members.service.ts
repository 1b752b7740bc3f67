import { Injectable } from '@nestjs/common';
import { type Actor, tenantKey } from '../core/actor.js';
import { type Sql, sql } from '../core/storage/sql.js';
import type { Role } from '../core/wire.js';
import { ApplicationMembers } from './application-members.service.js';
import { asResolved, readMembers } from './resolver-answers.js';
import { SubjectMembersRepository } from './subject-members.repository.js';
import { SubjectTypes } from './subject-types.service.js';
import {
  isAtLeast,
  type Member,
  type ResolvedSubject,
  type SubjectReference,
  SYSTEM_TYPE,
} from './subject.js';

/** Who belongs to a subject. The stored snapshot only says where to look, and grants nothing. */
@Injectable()
export class SubjectMembers {
  constructor(
    private readonly types: SubjectTypes,
    private readonly snapshots: SubjectMembersRepository,
    private readonly application: ApplicationMembers,
  ) {}

  /** As the resolver has them now, or `undefined` if it has no `members`. */
  async membersOf(
    { type, subject }: ResolvedSubject,
    tenantId: string | undefined,
  ): Promise<Member[] | undefined> {
    const context = { tenantId: tenantId === '' ? undefined : tenantId };
    if (type === SYSTEM_TYPE) return this.application.of(subject, context.tenantId);
    const known = this.types.get(type);
    if (known?.resolver.members === undefined) return undefined;
    return this.types.ask(known, context, async (scope) =>
      readMembers(await known.resolver.members?.(asResolved(subject), scope)),
    );
  }

  /** The same, and stores them. */
  async refresh(tenantId: string, about: ResolvedSubject): Promise<Member[] | undefined> {
    const members = await this.membersOf(about, tenantId);
    const reference = { type: about.type, id: about.subject.id };
    if (members) await this.snapshots.replace(tenantId, reference, members);
    return members;
  }

  /** Those who have at least this role in the snapshot. */
  async actorIdsOf(tenantId: string, reference: SubjectReference, needed: Role): Promise<string[]> {
    const members = await this.snapshots.of(tenantId, reference);
    return members.filter(({ role }) => isAtLeast(role, needed)).map(({ actorId }) => actorId);
  }

  /**
   * The two ways in which a row's subject may be the actor's: its snapshot lists them, or its type has
   * none, so that only the live check can tell. Each can use an index, which their OR could not.
   */
  mayInclude(actor: Actor): Sql[] {
    const withoutSnapshots = this.types.objects
      .filter(({ resolver }) => resolver.members === undefined)
      .map((known) => known.id);
    return [
      sql`(subject_type, subject_id) IN (${this.snapshots.subjectsOf(tenantKey(actor), actor.id)})`,
      sql`subject_type = ANY (${[SYSTEM_TYPE, ...withoutSnapshots]}::text[])`,
    ];
  }
}
