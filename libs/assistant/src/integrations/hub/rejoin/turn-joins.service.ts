import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Chats } from '../../../chat/index.js';
import { ConversationAccess, Viewer } from '../../../conversations/index.js';
import {
  ActiveTurns,
  completion,
  type OpenTurn,
  TurnCloser,
  type TurnIdentity,
  TurnsRepository,
} from '../../../engine/index.js';
import { type Actor, AssistantError, Lifecycle } from '../../../platform/index.js';
import type { TurnEvent } from '../../../wire.js';
import { Cluster } from '../cluster/cluster.service.js';
import type { TurnSnapshot } from '../cluster/signals.js';
import { Readers } from '../readers.service.js';
import { JoinedTurn, type Position, type TurnSource } from './joined-turn.js';

/** A turn is stored a moment before its node starts to run it. */
const RETRY_WAITS_MS = [50, 250];

interface Follower {
  emit: (event: TurnEvent) => void;
  /** The follower has gone. The turn goes on. */
  signal: AbortSignal;
}

/** Lets a person follow a turn in progress, whichever node runs it. */
@Injectable()
export class TurnJoins {
  private readonly followed = new Set<JoinedTurn>();
  private isClosed = false;

  constructor(
    private readonly turns: TurnsRepository,
    private readonly chats: Chats,
    private readonly access: ConversationAccess,
    private readonly readers: Readers,
    private readonly active: ActiveTurns,
    private readonly closer: TurnCloser,
    private readonly cluster: Cluster,
    lifecycle: Lifecycle,
  ) {
    cluster.answer('snapshot', (asked) => this.snapshotHere(asked.conversationId, asked.turnId));
    lifecycle.on('disconnect', () => {
      this.isClosed = true;
      for (const joined of this.followed)
        joined.fail(new AssistantError('assistant-shutting-down'));
    });
  }

  /** Resolves once the follower has the snapshot, or with `false` when no turn runs. */
  async join(actor: Actor, conversationId: string, follower: Follower): Promise<boolean> {
    const turn = await this.chats.openTurnOf(actor, conversationId);
    if (turn?.status !== 'running') return false;

    const viewer =
      turn.kind === 'chat' ? Viewer.OWNER : await this.access.viewerOf(actor, conversationId);
    const source = this.sourceOf(actor, turn);
    const joined = new JoinedTurn(source, follower.emit, () => {
      watch.end();
      this.followed.delete(joined);
    });
    // Before the snapshot is asked for, so that no event falls between the two.
    const watch = this.readers.follow(
      { actor, viewer, conversationId, turnId: turn.id },
      {
        send: (event) => joined.receive(event),
        onRefused: (error) => joined.fail(error),
      },
    );
    try {
      const position = await this.firstPosition(source, turn.leaseExpiresAt !== null);
      if (this.isClosed) throw new AssistantError('assistant-shutting-down');
      if (position === undefined || follower.signal.aborted) return false;
      this.followed.add(joined);
      follower.signal.addEventListener('abort', () => joined.leave());
      joined.continueFrom(position);
      return true;
    } finally {
      if (!this.followed.has(joined)) joined.leave();
    }
  }

  /** A turn with a lease is soon either heard from or closed as lost, so its follower may wait for that. */
  private async firstPosition(
    source: TurnSource,
    hasLease: boolean,
  ): Promise<Position | undefined> {
    for (let attempt = 0; ; attempt += 1) {
      const position = await source.locate();
      if (position || (await source.ending())) return position;
      const waitMs = RETRY_WAITS_MS[attempt];
      if (waitMs === undefined && hasLease) return { sequence: 0, snapshot: await source.stored() };
      if (waitMs === undefined) throw new AssistantError('assistant-turn-unreachable');
      await sleep(waitMs);
    }
  }

  /** The answer so far, which is only in the memory of the node that runs the turn. */
  private snapshotHere(conversationId: string, turnId: string): TurnSnapshot | null {
    const turn = this.active.findIn(conversationId);
    if (turn?.identity.id !== turnId || turn.hasEnded) return null;
    const { sequence, parts, isThinking } = turn;
    return { sequence, parts: structuredClone(parts), isThinking };
  }

  private async findAfterClosing(turnId: string): Promise<OpenTurn | undefined> {
    const turn = await this.turns.findMarked(turnId);
    if (!turn?.isLost) return turn;
    await this.closer.closeOverdue(turn);
    return this.turns.findMarked(turnId);
  }

  private sourceOf(actor: Actor, turn: TurnIdentity): TurnSource {
    const { id: turnId, conversationId, assistantMessageId } = turn;
    const snapshotOf = async ({ parts, isThinking }: Partial<TurnSnapshot> = {}): Promise<
      TurnEvent & { type: 'turn.snapshot' }
    > => {
      const answer = await this.chats.messageOf(actor, conversationId, assistantMessageId, parts);
      const message = isThinking ? { ...answer, isThinking } : answer;
      return { type: 'turn.snapshot', data: { turnId, message } };
    };
    return {
      stored: snapshotOf,
      locate: async () => {
        const taken =
          this.snapshotHere(conversationId, turnId) ??
          (await this.cluster.ask('snapshot', { conversationId, turnId }));
        if (taken === null) return undefined;
        return { sequence: taken.sequence, snapshot: await snapshotOf(taken) };
      },
      ending: async () => {
        const stored = await this.findAfterClosing(turnId);
        if (stored === undefined) throw new AssistantError('assistant-conversation-not-found');
        const { status, errorCode } = stored;
        if (status === 'running') return undefined;
        const end = completion(turnId, stored, { status, errorCode });
        const last = await snapshotOf();
        // A retry or an edit may have taken the answer out of the transcript already.
        return last.data.message.id === assistantMessageId ? [last, end] : [end];
      },
    };
  }
}
