import { Injectable } from '@nestjs/common';
import {
  type ActorKey,
  type AgentMove,
  type AreaRecords,
  CONVERSATIONS_PER_BATCH,
  deleteUnlocked,
  type ErasurePart,
  exportOf,
  type ExportSource,
  RecordRegistry,
} from '../../governance/index.js';
import { below, condition, type Write } from '../../platform/index.js';
import { MEMORIES, OPT_OUTS } from './tables.js';

/** A memory was said in a conversation, so it is kept as long as one, counted from its last change. */
@Injectable()
export class MemoryRecords implements AreaRecords {
  readonly expire: AreaRecords['expire'] = {
    conversationDays: (cutoff) => {
      const old = MEMORIES.where({ updatedAt: below(cutoff) });
      return deleteUnlocked(MEMORIES, old.orderBy('updatedAt').limit(CONVERSATIONS_PER_BATCH));
    },
  };

  constructor(registry: RecordRegistry) {
    registry.add(this);
  }

  exportActor(actor: ActorKey): ExportSource[] {
    return [
      exportOf('memory', MEMORIES, {
        where: MEMORIES.matches(actor),
        columns: ['id', 'agentId', 'text', 'createdAt', 'updatedAt'],
        key: ['id'],
      }),
      exportOf('memory-settings', OPT_OUTS, {
        where: OPT_OUTS.matches(actor),
        columns: [],
        computed: { isEnabled: condition`false` },
        key: ['actorId'],
      }),
    ];
  }

  eraseActor(actor: ActorKey): ErasurePart {
    return { writes: [MEMORIES, OPT_OUTS].map((table) => table.where(actor).delete().asWrite()) };
  }

  moveAgent({ from, to, applies }: AgentMove): Record<string, Write> {
    const old = MEMORIES.where({ agentId: from }, applies);
    return { memories: old.update({ agentId: to }).asWrite() };
  }
}
