export type { Feedback } from '../core/wire.js';
export { FeedbackSink } from './feedback-sink.decorator.js';
