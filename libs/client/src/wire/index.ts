export type * from './approval.js';
export type * from './conversation.js';
export type * from './errors.js';
export type * from './events.js';
export type * from './page.js';
export type * from './preferences.js';
export type * from './status.js';
