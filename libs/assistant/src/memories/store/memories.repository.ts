import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { CONVERSATIONS_VIEW } from '../../conversations/index.js';
import { type ActorKey, actorKeyOf, Audit, originOf } from '../../governance/index.js';
import {
  type Actor,
  allOf,
  allRows,
  type Caller,
  type Condition,
  Database,
  firstRow,
  ifGiven,
  mapRead,
  not,
  NOW,
  oneOf,
  query,
  type Read,
} from '../../platform/index.js';
import { type ToolCall, ToolCallsRepository } from '../../tools/index.js';
import { MEMORIES, MemoryEntity, MemoryOptOutEntity, OPT_OUTS } from './tables.js';

function isEnabledFor({ tenantId, actorId }: ActorKey): Condition {
  return not(OPT_OUTS.where({ tenantId, actorId }).exists());
}

@Injectable()
export class MemoriesRepository {
  constructor(
    private readonly database: Database,
    private readonly calls: ToolCallsRepository,
    private readonly audit: Audit,
  ) {
    database.register(MemoryEntity, MemoryOptOutEntity);
  }

  /** The texts for a turn in the actor's own chat. Nothing in any other conversation, or if they have turned memory off. */
  readFor(actor: Actor, conversationId: string): Read<string[] | undefined> {
    const key = actorKeyOf(actor);
    const texts = MEMORIES.where({ ...key, agentId: CONVERSATIONS_VIEW.c.agentId })
      .orderBy('createdAt', 'id')
      .select(['text']);
    const isTheirChat = CONVERSATIONS_VIEW.matches({ id: conversationId, ownerId: actor.id });
    const found = query<{ texts: string[] }>`
      SELECT ARRAY(${texts}) AS texts FROM ${CONVERSATIONS_VIEW}
      WHERE ${allOf(isTheirChat, isEnabledFor(key))}`;
    return mapRead(firstRow(found), (row) => row?.texts);
  }

  /** With every agent, unless one is given. */
  async list(
    { tenantId, actorId }: ActorKey,
    agentId?: string,
  ): Promise<{ memories: MemoryEntity[]; isEnabled: boolean }> {
    const theirs = MEMORIES.where({ tenantId, actorId, agentId: ifGiven(agentId) });
    const { memories, optOut } = await this.database.read({
      memories: allRows(theirs.orderBy('createdAt', 'id').select()),
      optOut: firstRow(OPT_OUTS.where({ tenantId, actorId }).select()),
    });
    return { memories, isEnabled: optOut === undefined };
  }

  /** False if the slot was taken meanwhile, memory was turned off, or the call has passed to another holder. */
  async add(call: ToolCall, slot: number, text: string): Promise<boolean> {
    const { tenantId, actorId, agentId } = call;
    const memory = { id: randomUUID(), tenantId, actorId, agentId, slot, text };
    const adding = MEMORIES.insert(
      { ...memory, createdAt: NOW, updatedAt: NOW },
      isEnabledFor(call),
      this.calls.isStillHeld(call),
    );
    return (await this.database.rows(adding.unlessTaken().alone())).length > 0;
  }

  async forget(ids: string[]): Promise<void> {
    await this.database.rows(
      MEMORIES.where({ id: oneOf(ids) })
        .delete()
        .alone(),
    );
  }

  correct(caller: Caller, id: string, text: string): Promise<MemoryEntity | undefined> {
    const own = MEMORIES.where({ ...actorKeyOf(caller.actor), id });
    return this.database.commit(own.update({ text, updatedAt: NOW }).asGuard('*'), [
      this.audit.event('MemoryCorrected', originOf(caller, null), {}),
    ]);
  }

  /** All of the caller's, unless an id is given. False if there was none. */
  async delete(caller: Caller, id?: string): Promise<boolean> {
    const own = MEMORIES.where({ ...actorKeyOf(caller.actor), id: ifGiven(id) });
    const deleted = await this.database.commit(own.delete().asGuard(), [
      this.audit.event('MemoryDeleted', originOf(caller, null), {}),
    ]);
    return deleted !== undefined;
  }

  async setEnabled(caller: Caller, isEnabled: boolean): Promise<void> {
    const key = actorKeyOf(caller.actor);
    const change = isEnabled ? OPT_OUTS.where(key).delete() : OPT_OUTS.insert(key).unlessTaken();
    const status = isEnabled ? 'on' : 'off';
    await this.database.commit(change.asGuard(), [
      this.audit.event('MemorySettingsChanged', originOf(caller, null), { status }),
    ]);
  }
}
