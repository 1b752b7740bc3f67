import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  AssistantError,
  isRehearsal,
  optionalIdSchema,
  parseOrRefuse,
  Settings,
} from '../../platform/index.js';
import { type Origin, systemOrigin } from '../audit.js';
import { Audit } from '../store/audit.repository.js';
import { RecordRegistry } from '../store/record-registry.js';
import type { ActorKey } from './area-records.js';
import { Eraser } from './eraser.service.js';
import { type ExportedRecord, RECORD_TYPES } from './exported-record.js';

interface PrivacyRequest {
  /** `null` for what belongs to no tenant. It has no default, since a wrong one would find nothing. */
  tenantId: string | null;
  /** The actor whom the audit names as the cause. */
  requestedBy?: string;
}

const idSchema = optionalIdSchema.pipe(z.string('must not be empty'));
const requestSchema = z.strictObject({
  tenantId: z
    .custom((given) => given !== undefined && given !== '', 'give the tenant, or null for none')
    .pipe(optionalIdSchema),
  requestedBy: optionalIdSchema.optional(),
});
const subjectSchema = z.object({ type: idSchema, id: idSchema });

/**
 * Exports and erases what the assistant has stored. It checks nobody's rights: that is for its caller.
 *
 * @example
 * await this.privacy.eraseActor(user.id, { tenantId: user.tenantId, requestedBy: officer.id });
 */
@Injectable()
export class AssistantPrivacy {
  /** @internal */
  constructor(
    private readonly registry: RecordRegistry,
    private readonly eraser: Eraser,
    private readonly audit: Audit,
    private readonly settings: Settings,
  ) {}

  /** Reads only as fast as its records are taken. */
  async *exportActor(actorId: string, request: PrivacyRequest): AsyncIterable<ExportedRecord> {
    const origin = await this.originOf(request);
    const actor = await keyOf(actorId, origin);
    await this.registry.commit([
      this.audit.event('ActorExported', origin, { targetActorId: actor.actorId }),
    ]);
    const ids = this.registry.idsFoundBy((area, found) => area.findActor?.(actor, found));
    const sources = this.registry.collect((area) => area.exportActor?.(actor, ids));
    sources.sort((a, b) => RECORD_TYPES.indexOf(a.type) - RECORD_TYPES.indexOf(b.type));
    for (const source of sources) {
      for await (const record of this.registry.read(source)) {
        const data = { ...record.data };
        yield record;
        yield* source.recordsAfter?.(data) ?? [];
      }
    }
  }

  /** Take away the actor's access first. If it is cut short, call it again. */
  async eraseActor(actorId: string, request: PrivacyRequest): Promise<void> {
    if (isRehearsal()) return;
    const origin = await this.originOf(request);
    const actor = await keyOf(actorId, origin);
    const ids = this.registry.idsFoundBy((area, found) => area.findActor?.(actor, found));
    await this.eraser.erase(
      this.registry.collect((area) => area.eraseActor?.(actor, ids, origin)),
      this.audit.event('ActorErased', origin, { targetActorId: actor.actorId }),
    );
  }

  /** Delete the object first, or its next event starts a new thread. If it is cut short, call it again. */
  async eraseSubject(
    subject: { type: string; id: string },
    request: PrivacyRequest,
  ): Promise<void> {
    if (isRehearsal()) return;
    const origin = await this.originOf(request);
    const given = await parseOrRefuse(subjectSchema, subject, 'subject', 'assistant-validation');
    const key = { ...given, tenantId: origin.tenantId };
    const ids = this.registry.idsFoundBy((area, found) => area.findSubject?.(key, found));
    await this.eraser.erase(
      this.registry.collect((area) => area.eraseSubject?.(key, ids)),
      this.audit.event('SubjectErased', origin, { subjectType: key.type, subjectId: key.id }),
    );
  }

  private async originOf(request: PrivacyRequest): Promise<Origin> {
    if (!this.settings.enabled) {
      const message = 'The assistant is turned off, so what it has stored cannot be reached.';
      throw new AssistantError('assistant-storage-unavailable', { message });
    }
    const given = await parseOrRefuse(requestSchema, request, 'request', 'assistant-validation');
    return { ...systemOrigin(given.tenantId ?? '', null), actorId: given.requestedBy ?? null };
  }
}

async function keyOf(actorId: string, { tenantId }: Origin): Promise<ActorKey> {
  return {
    tenantId,
    actorId: await parseOrRefuse(idSchema, actorId, 'actorId', 'assistant-validation'),
  };
}
