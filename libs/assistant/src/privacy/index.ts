export { AssistantPrivacy } from './assistant-privacy.service.js';
export type { ExportedRecord } from './export/exported-record.js';
