import type { FeedbackCategory } from 'nest-assistant/client';

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const enCards = {
  changes: {
    proposed: 'Proposed change',
    made: 'Change made',
    before: 'Before',
    after: 'After',
    actions: { create: 'Create', update: 'Update', delete: 'Delete' },
    none: 'none',
    empty: 'empty',
    nothing: 'The preview shows no changes.',
    rows: (count: number) => counted(count, 'row'),
    omitted: (count: number) => `Not shown: ${counted(count, 'more change')}.`,
  },
  plan: {
    summary: 'The steps are carried out together, or not at all.',
    skipHint: 'Untick a step to leave it out.',
    step: (place: number, name: string) => `Step ${place}: ${name}`,
    showAll: (count: number) => `Show all ${count} steps`,
    leftOut: 'Left out',
    approve: (kept: number, all: number) =>
      `Approve ${kept === all ? '' : `${kept} of `}${counted(all, 'step')}`,
    noneKept: 'Every step is left out. Keep at least one, or reject the plan.',
  },
  undo: {
    possible: 'Can be undone afterwards',
    impossible: 'Cannot be undone from here',
    ask: 'Undo',
    summary: 'Takes back a change that was carried out earlier.',
    approve: 'Approve undo',
    done: 'Undone',
    stale: 'Something has changed since, so this was not undone.',
  },
  story: {
    label: 'History',
    by: 'by',
    asked: 'Asked',
    types: {
      edited: 'Edited',
      voted: 'Approved',
      approved: 'Approved',
      rejected: 'Rejected',
      escalated: 'Passed on to further approvers',
      left: 'Left for approvers',
      expired: 'Expired',
      withdrawn: 'Withdrawn',
      feedback: 'Feedback given',
      executed: 'Carried out',
      failed: 'Failed',
      stale: 'Found to be out of date',
      unknown: 'Outcome unknown',
      resolved: 'Resolved',
      're-executed': 'Started again',
      undone: 'Undone',
    },
    categories: {
      incorrect: 'Incorrect',
      'wrong-value': 'Wrong value',
      'not-needed': 'Not needed',
      'not-now': 'Not now',
      'already-done': 'Already done',
      'not-allowed': 'Not allowed',
      other: 'Something else',
    } satisfies Record<FeedbackCategory, string>,
  },
};
