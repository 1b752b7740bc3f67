// Made-up documents and questions whose words follow Zipf's law. Each follows from its number.
import { range } from '../support/figures.js';

const VOCABULARY = 50_000;
const WORDS_PER_TOPIC = 30;
export const DOCUMENTS_PER_TOPIC = 10;

/** A fixed sequence of numbers from 0 to 1. */
function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
  };
}

/** None is a stop word or has a stem, so the commonest are in nearly every document. */
const wordAt = (rank) => `w${Math.floor(rank)}x`;
const zipf = (random, from = 1, to = VOCABULARY) => wordAt(from * (to / from) ** random());

/** `share` of the words are those of the topic, and the rest are anybody's. */
function wordsOn(topic, count, share, random) {
  const ofTopic = randomFrom(topic * 7919 + 1);
  const own = range(WORDS_PER_TOPIC).map(() => zipf(ofTopic, 30, 5000));
  return range(count).map(() =>
    random() < share ? own[Math.floor(random() ** 2 * own.length)] : zipf(random),
  );
}

export const topicOf = (number) => Math.floor(number / DOCUMENTS_PER_TOPIC);

/** A short document is one passage, and a long one has up to ten. */
export function documentAt(number, isLong) {
  const random = randomFrom(number * 104_729 + 2);
  const length = isLong ? 100 + Math.floor(random() ** 2 * 1500) : 40 + Math.floor(random() * 80);
  const words = wordsOn(topicOf(number), length, isLong ? 0.05 : 0.2, random);
  return { id: String(number), title: words.slice(0, 5).join(' '), text: words.slice(5).join(' ') };
}

export const questionOn = (topic, length) =>
  wordsOn(topic, length, 0.4, randomFrom(topic * 15_485_863 + length)).join(' ');

export function commonWords(seed, length) {
  const random = randomFrom(seed);
  return range(length)
    .map(() => zipf(random, 1, 100))
    .join(' ');
}
