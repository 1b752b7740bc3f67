import type { Actor } from '../core/actor.js';

/** From least to most: `reader` may read, `participant` may change, `approver` may approve. */
export type Role = 'reader' | 'participant' | 'approver';

export const ROLES: readonly Role[] = ['reader', 'participant', 'approver'];

/** One of the application's objects. A resolver may add fields of its own. */
export interface Subject {
  id: string;
  displayName: string;
  version?: string | number;
  tenantId?: string;
  divisionId?: string;
  responsibleActorId?: string;
}

export interface SubjectReference {
  type: string;
  id: string;
}

export interface Scope {
  tenantId?: string;
  signal: AbortSignal;
}

export interface SubjectResolver<S extends Subject = Subject> {
  /** Leaves out those that do not exist. */
  load(ids: string[], scope: Scope): Promise<S[]>;
  /** By subject id. Leaves out those on which the actor has no role. */
  roles(actor: Actor, subjects: S[], scope: Scope): Promise<Map<string, Role>>;
  members?(subject: S, scope: Scope): Promise<{ actorId: string; role: Role }[]>;
  search?(query: string, scope: Scope & { actor: Actor; limit: number }): Promise<S[]>;
}
