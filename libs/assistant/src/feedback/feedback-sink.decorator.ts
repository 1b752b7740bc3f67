import { type ClassDecoratorFor, defineMark, markClass } from '../platform/index.js';
import type { Feedback, RatingFeedback } from '../wire.js';

export interface FeedbackSink {
  /** `'messageId' in feedback` tells a rating of an answer from feedback on a proposal. */
  receive(feedback: Feedback | RatingFeedback): unknown;
}

export const FEEDBACK_SINK = defineMark<FeedbackSink>('FeedbackSink', 'receive');

/** Gets all feedback and ratings at least once, after its commit. A replacement has the same `approvalId` and `actorId`. */
export function FeedbackSink(): ClassDecoratorFor<FeedbackSink> {
  return markClass(FEEDBACK_SINK, true);
}
