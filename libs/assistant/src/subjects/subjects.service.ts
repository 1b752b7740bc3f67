import { Injectable, type Type } from '@nestjs/common';
import { z } from 'zod';
import type { Actor } from '../core/actor.js';
import { HostCode, scopeOf } from '../core/host/host-code.service.js';
import { HostProviders } from '../core/host/host-providers.service.js';
import { isRecord } from '../core/json.js';
import { Lifecycle } from '../core/lifecycle.service.js';
import { localizedSchema } from '../core/localized.js';
import { functionSchema } from '../core/options/option-schemas.js';
import { StartupProblems } from '../core/startup-problems.js';
import { SUBJECT_TYPE } from './subject-type.decorator.js';
import {
  type Role,
  ROLES,
  type Subject,
  type SubjectReference,
  type SubjectResolver,
} from './subject.js';

const subjectTypeSchema = z.strictObject({
  id: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,63}$/, 'must be dash-case, in at most 64 characters')
    .refine((id) => !id.startsWith('nh-'), 'ids that start with "nh-" are reserved'),
  name: localizedSchema.optional(),
  plural: localizedSchema.optional(),
  entity: functionSchema<Type>().optional(),
  link: z.string().includes('{id}', 'must contain {id}').optional(),
});

interface KnownType {
  resolver: SubjectResolver;
  where: string;
  entity?: Type;
}

@Injectable()
export class Subjects {
  private readonly types = new Map<string, KnownType>();

  constructor(
    private readonly providers: HostProviders,
    private readonly hostCode: HostCode,
    private readonly problems: StartupProblems,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () => this.load());
  }

  private load(): void {
    for (const { instance, value, where } of this.providers.classes(SUBJECT_TYPE)) {
      this.problems.parse(where, subjectTypeSchema, value);
      const other = this.types.get(value.id);
      if (other)
        this.problems.add(where, `the subject type "${value.id}" is also ${other.where}'s`);
      this.types.set(value.id, { resolver: instance, where, entity: value.entity });
    }
  }

  hasType(type: string): boolean {
    return this.types.has(type);
  }

  /** Of `{ type, id }`, or of an instance of a subject type's entity. */
  referenceTo(value: unknown): SubjectReference | undefined {
    if (!isRecord(value) || !['string', 'number'].includes(typeof value.id)) return undefined;
    const [entityType] =
      [...this.types].find(([, { entity }]) => entity && value instanceof entity) ?? [];
    const type = entityType ?? value.type;
    return typeof type === 'string' ? { type, id: String(value.id) } : undefined;
  }

  /** The subject, if the actor has at least this role on it now. Rejects if the resolver fails. */
  async check(
    actor: Actor,
    { type, id }: SubjectReference,
    needed: Role,
  ): Promise<Subject | undefined> {
    const known = this.types.get(type);
    if (known === undefined) return undefined;
    const { resolver, where } = known;
    return this.hostCode.call({ source: where, scope: scopeOf(actor) }, async (signal) => {
      const scope = { tenantId: actor.tenantId, signal };
      const subject = (await resolver.load([id], scope)).find((loaded) => loaded.id === id);
      // Tenants stay apart even where a resolver forgets the scope.
      if (!subject || (subject.tenantId && subject.tenantId !== actor.tenantId)) return undefined;
      const role = (await resolver.roles(actor, [subject], scope)).get(id);
      return role && ROLES.indexOf(role) >= ROLES.indexOf(needed) ? subject : undefined;
    });
  }
}
