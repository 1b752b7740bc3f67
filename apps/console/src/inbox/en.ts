export type { InboxTexts } from './texts';
