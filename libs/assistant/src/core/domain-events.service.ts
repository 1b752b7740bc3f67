import { Injectable } from '@nestjs/common';
import { logFailure } from './log-failure.js';
import type { ConversationChanged, ConversationEvent } from './wire.js';

/** Who may hear of a chat. `tenantId` is `''` for none. */
export interface Audience {
  tenantId: string;
  ownerId: string;
}

export interface DomainEventMap {
  conversationChanged: ConversationChanged & { audience: Audience };
  conversationRemoved: { conversationId: string; audience: Audience };
  /** The one event that has content. `turnId` is `null` for a message that no turn wrote. */
  conversationEvent: { event: ConversationEvent; turnId: string | null; audience: Audience };
  /** The request is stored, and whichever node runs the turn should stop it. */
  cancelRequested: { turnId: string };
  /** This node has learnt that an agent's kill switch is engaged. */
  agentStopped: { agentId: string };
}

type Listener<Name extends keyof DomainEventMap> = (event: DomainEventMap[Name]) => void;

/** What has happened in this process, told after its commit. It only makes things sooner. */
@Injectable()
export class DomainEvents {
  private readonly listeners: { [Name in keyof DomainEventMap]: Listener<Name>[] } = {
    conversationChanged: [],
    conversationRemoved: [],
    conversationEvent: [],
    cancelRequested: [],
    agentStopped: [],
  };

  on<Name extends keyof DomainEventMap>(name: Name, listener: Listener<Name>): void {
    this.listeners[name].push(listener);
  }

  /** Listeners run at once, and a fault in one does not reach the caller. */
  publish<Name extends keyof DomainEventMap>(name: Name, event: DomainEventMap[Name]): void {
    for (const listener of this.listeners[name]) {
      try {
        listener(event);
      } catch (error) {
        logFailure(`Handling ${name}`, error);
      }
    }
  }
}
