export * from '../../client/src/texts/dictionary.js';
export * from '../../client/src/texts/format.js';
export type * from '../../client/src/texts/served-dictionary.js';
