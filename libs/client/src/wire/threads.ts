import type { Role } from './subjects.js';

export interface ThreadLookup {
  thread: { id: string } | null;
  role: Role;
  canStart: boolean;
}

/** What a conversation of the kind `thread` adds. */
export interface ThreadDetails {
  subjectType: string;
  subjectId: string;
  subjectDisplayName: string;
  role: Role;
  /** One for each pending proposal. */
  decisions: {
    approvalId: string;
    runId: string | null;
    canDecide: boolean;
    reasonCode: string | null;
  }[];
}
