export type { AdminTexts } from './texts';
