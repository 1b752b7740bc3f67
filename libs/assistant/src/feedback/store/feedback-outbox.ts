import { Injectable } from '@nestjs/common';
import { Lifecycle, Outbox, type Topic, type Write } from '../../platform/index.js';
import type { Feedback } from '../../wire.js';
import { FEEDBACK_SINK } from '../feedback-sink.decorator.js';

/** Queues feedback and ratings for the host's sinks. */
@Injectable()
export class FeedbackOutbox {
  /** Absent if the host has no feedback sink. */
  private topic?: Topic;

  constructor(outbox: Outbox, lifecycle: Lifecycle) {
    lifecycle.on('load', () => {
      // What 0.1.0 queued has no name.
      const receivers = outbox.receivers(FEEDBACK_SINK, (queued: Omit<Feedback, 'actorName'>) => ({
        actorName: queued.actorId,
        ...queued,
      }));
      this.topic = outbox.open('feedback', receivers);
    });
  }

  send(feedback: Feedback): Write[] {
    return this.topic ? [this.topic.send(feedback)] : [];
  }
}
