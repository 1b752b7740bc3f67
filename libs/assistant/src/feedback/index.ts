// What people say of proposals and answers, and replays of recorded situations against a draft.
export { FeedbackSink } from './feedback-sink.decorator.js';
export { FeedbackModule } from './feedback.module.js';
export { type OwnRating, readOwnRatings } from './store/ratings.repository.js';
