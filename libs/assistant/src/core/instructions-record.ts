export type { InstructionsRecord } from './wire.js';
