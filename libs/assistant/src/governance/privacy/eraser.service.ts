import { Injectable } from '@nestjs/common';
import { AssistantError, Database, type Write } from '../../platform/index.js';
import { RecordRegistry } from '../store/record-registry.js';
import type { ErasurePart, ErasureStep, LiveWork, Redaction } from './area-records.js';

/** Another round is needed only when new work arrives, or work has moved on since it was read. */
const MAX_ROUNDS = 25;

/** Carries out the areas' parts of an erasure, in the order that keeps work from writing back. */
@Injectable()
export class Eraser {
  constructor(
    private readonly database: Database,
    private readonly registry: RecordRegistry,
  ) {}

  async erase(parts: ErasurePart[], auditEvent: Write): Promise<void> {
    await run(parts, 'lookUp');
    await run(parts, 'discardInputs');
    await this.stopWork(parts);
    await run(parts, 'afterStop');
    await this.redact(parts.flatMap(({ words }) => words ?? []));
    await this.redact(parts.flatMap(({ edits }) => edits ?? []));
    // Calls go first, because some are found through a conversation that they are not in.
    await run(parts, 'deleteCalls');
    await run(parts, 'deleteConversations');
    await run(parts, 'revokeGrants');
    await run(parts, 'deleteFiles');
    await this.registry.commit([...parts.flatMap(({ writes }) => writes ?? []), auditEvent]);
  }

  /**
   * Ends what is live by its ordinary transitions, so that the audit has each end and those who wait are
   * told. It waits for no process: whoever still holds a turn or a call fails the guard of their next write.
   */
  private async stopWork(parts: ErasurePart[]): Promise<void> {
    const live = Object.fromEntries<LiveWork>(
      parts.flatMap((part) => Object.entries(part.live ?? {})),
    );
    let wasQuiet = false;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      // A consulted agent has no turn, and writes only while its consultation is on record.
      await run(parts, 'endConsultations');
      // Before looking, so that a retry either is found or has no checkpoint to copy.
      await run(parts, 'dropCheckpoints');
      const { waitingRuns = [], openTurns = [], openCalls = [] } = await this.database.read(live);
      // Runs in line go first, or each would begin as the one before it ends.
      const turns = [...waitingRuns, ...openTurns];
      const toEnd = turns.length > 0 ? turns : openCalls;
      for (const end of toEnd) await end();
      const isQuiet = toEnd.length === 0;
      // Twice, since a turn that ended by itself just before the look still has its checkpoint.
      if (isQuiet && wasQuiet) return;
      wasQuiet = isQuiet;
    }
    throw new AssistantError('assistant-conversation-busy', {
      message: 'New work keeps arriving. Take away the access first, and then erase again.',
    });
  }

  private async redact(parts: Redaction[]): Promise<void> {
    if (parts.length === 0) return;
    const removals = await this.registry.redact(parts);
    await Promise.all(this.registry.collect((area) => area.afterRemovedWords?.(removals)));
  }
}

async function run(parts: ErasurePart[], step: ErasureStep): Promise<void> {
  for (const { steps } of parts) await steps?.[step]?.();
}
