import { type AssistantClient, AssistantClientError, type SaveGuard } from 'nest-assistant/client';
import { codeOf } from '../../ui/error-notice';

type Send<Saved> = (guard: SaveGuard) => Promise<Saved>;

interface LostSave {
  /** The version that its form had. */
  edited: number;
  /** The version that it was sent over, which is later if it went on from another lost save. */
  version: number;
  send: Send<unknown>;
}

/** The saves that got no answer, newest first, by what they were to change. Each may have been stored. */
const unanswered = new WeakMap<AssistantClient, Map<string, LostSave[]>>();

const isConflict = (error: unknown) => codeOf(error) === 'assistant-version-conflict';

/** Anything else, such as a gateway's timeout, leaves open whether the save was stored. */
const isRefusal = (error: unknown) =>
  error instanceof AssistantClientError && error.status >= 400 && error.status < 500;

/**
 * Saves over a version of `target`, and never has a conflict with the person's own save whose answer
 * was lost. The server knows a plain repeat. If they have edited further, this goes on from the
 * version that the lost save made, so that what anyone has saved after it is still a conflict.
 */
export async function saveOver<Saved>(
  client: AssistantClient,
  [target, version]: [target: string, version: number],
  send: Send<Saved>,
): Promise<Saved> {
  const byTarget = unanswered.get(client) ?? new Map<string, never>();
  unanswered.set(client, byTarget);
  const earlier = byTarget.get(target) ?? [];

  async function attempt(expectedVersion: number) {
    try {
      const saved = await send({ expectedVersion, isRepeatable: true });
      byTarget.delete(target);
      return saved;
    } catch (error) {
      const lost = { edited: version, version: expectedVersion, send };
      if (!isRefusal(error)) byTarget.set(target, [lost, ...earlier]);
      throw error;
    }
  }

  try {
    return await attempt(version);
  } catch (conflict) {
    if (!isConflict(conflict)) throw conflict;
    for (const lost of earlier) {
      // It was made to a later version, and what led up to that may be someone else's save.
      if (lost.edited > version) continue;
      try {
        // This version is stale, so nothing is written: it only asks whether that save is stored.
        await lost.send({ expectedVersion: version, isRepeatable: true });
      } catch (error) {
        if (isRefusal(error)) continue;
        throw error;
      }
      return attempt(lost.version + 1);
    }
    throw conflict;
  }
}
