/** In the order in which they are exported. */
export const RECORD_TYPES = [
  'name',
  'preferences',
  'memory',
  'memory-settings',
  'conversation',
  'message',
  'file',
  'file-content',
  'tool-call',
  'run',
  'proposal',
  'decision',
  'reason',
  'proposal-event',
  'feedback',
  'rating',
  'consultation',
  'replay',
  'membership',
  'push-subscription',
  'mcp-connection',
  'daily-usage',
  'audit-event',
] as const;

export type RecordType = (typeof RECORD_TYPES)[number];

/** One thing that is stored about an actor. It is plain JSON, with times in ISO 8601. */
export interface ExportedRecord {
  /** Later releases add types, and fields to `data`. */
  type: RecordType | (string & {});
  data: Record<string, unknown>;
}
