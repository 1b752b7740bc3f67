export const inbox = {
  tabs: { pending: 'To decide', 'execution-unknown': 'Outcome unknown', decided: 'Decided' },
  empty: {
    pending: {
      title: 'Nothing to decide',
      text: 'When an agent proposes something that you may approve, it appears here.',
    },
    'execution-unknown': {
      title: 'Nothing to resolve',
      text: 'When it is unclear whether an approved action took place, it appears here.',
    },
    decided: {
      title: 'Nothing decided yet',
      text: 'What you decided, asked for or could have decided appears here afterwards.',
    },
  },
  verdicts: {
    approved: 'Approved',
    rejected: 'Rejected',
    edited: 'Edited',
    left: 'Left to the approvers',
    expired: 'Expired',
    withdrawn: 'Withdrawn',
    stale: 'Out of date',
  },
  by: '{verdict} by {people}',
  list: 'Proposals',
  detail: 'Open proposal',
  back: 'All proposals',
  keys: { move: 'Move', select: 'Select', send: 'Send a form' },
  proposal: {
    genericSummary: 'Proposed by {agent}.',
    confidentialSummary: 'Proposed by {agent}, with values that are not shown.',
    thread: 'Open the thread',
    votes: '{given} of {needed} approvals',
    reasonHint: 'The agent reads this, and can propose something better.',
    editHint: 'Approvals that were already given do not count for a changed proposal.',
    next: 'Go on',
    halted: {
      'assistant-agent-stopped': 'Agent stopped',
      'assistant-agent-disabled': 'Agent off',
      'assistant-agent-not-found': 'Agent gone',
    },
    agentGone: 'The agent that proposed this no longer exists.',
    onlyReject: 'This can only be rejected, and it expires as usual.',
    overtaken: {
      approved: 'Someone has already approved this proposal.',
      rejected: 'Someone has already rejected this proposal.',
      superseded: 'Someone has edited this proposal, and their version replaces it.',
      expired: 'This proposal expired before it was decided.',
      withdrawn: 'This proposal has been withdrawn.',
      stale: 'Something changed after this was proposed, so it will not be carried out.',
      resolved: 'Someone has already resolved this.',
    },
  },
  subject: { none: 'Nothing waits for a decision.', working: '{agent} is working…' },
  origin: {
    askedBy: 'Asked by',
    cause: 'Set off by',
    reason: 'Agent’s reason',
    causes: {
      message: 'A message',
      event: 'An event',
      webhook: 'A webhook',
      schedule: 'A schedule',
      application: 'The application',
      'hand-off': 'A hand-off from another agent',
      consultation: 'A question from another agent',
      mcp: 'An MCP client',
      undo: 'A request to undo',
    },
  },
  resolve: {
    explanation:
      'This was approved, but it is not known whether it took place. Check in the application first.',
    note: 'Note (optional)',
    actions: { 'mark-resolved': 'Mark as resolved', 're-execute': 'Carry out again' },
    hints: {
      'mark-resolved': 'Nothing more will be carried out.',
      're-execute': 'If it did take place the first time, it will happen twice.',
    },
  },
  done: {
    'carried-out': 'Approved and done: {title}',
    edit: 'Saved; someone else has to approve: {title}',
    vote: 'Your approval is recorded, and others still have to approve: {title}',
    reject: 'Rejected: {title}',
    'mark-resolved': 'Resolved: {title}',
  },
  outcomes: {
    'under-way': {
      one: 'Waiting for the outcome of {count} proposal…',
      other: 'Waiting for the outcome of {count} proposals…',
    },
    'carried-out': {
      one: '{count} proposal was carried out.',
      other: '{count} proposals were carried out.',
    },
    voted: {
      one: 'Your approval of {count} proposal is recorded, and others still have to approve.',
      other: 'Your approval of {count} proposals is recorded, and others still have to approve.',
    },
    'not-carried-out': {
      one: '{count} proposal was not carried out.',
      other: '{count} proposals were not carried out.',
    },
    unknown: {
      one: 'It is not known whether {count} proposal was carried out. Check in the application.',
      other:
        'It is not known whether {count} proposals were carried out. Check in the application.',
    },
  },
  bulk: {
    select: 'Select: {title}',
    selectAll: 'Select all',
    selected: '{count} selected',
    selectedOf: '{count} of {total}',
    limit: 'At most {count} can be decided at once.',
    notShown: {
      one: '{count} more is not shown, and not selected.',
      other: '{count} more are not shown, and not selected.',
    },
    title: {
      approve: { one: 'Approve {count} proposal?', other: 'Approve {count} proposals?' },
      reject: { one: 'Reject {count} proposal?', other: 'Reject {count} proposals?' },
    },
    confirm: {
      approve: { one: 'Approve {count} proposal', other: 'Approve {count} proposals' },
      reject: { one: 'Reject {count} proposal', other: 'Reject {count} proposals' },
    },
    rejected: { one: 'You rejected {count} proposal.', other: 'You rejected {count} proposals.' },
    stale: {
      one: '{count} proposal is out of date, and will not be carried out.',
      other: '{count} proposals are out of date, and will not be carried out.',
    },
    lost: {
      one: '{count} proposal that you selected is no longer here to decide. Close this, or select again, to go on.',
      other:
        '{count} proposals that you selected are no longer here to decide. Close this, or select again, to go on.',
    },
    refused: {
      one: '{count} proposal could not be decided.',
      other: '{count} proposals could not be decided.',
    },
    overtaken: '{verdict} in the meantime.',
    unsentEdit: 'You were editing it. Open it to approve your edit, or to cancel that.',
  },
  feedback: {
    give: 'Give feedback',
    title: { one: 'What was wrong with it?', other: 'What was wrong with them?' },
    intro: 'The agent learns from your answer the next time that it works on this.',
    revising: 'This is the feedback that you gave. Sending it again replaces it.',
    category: 'Kind of problem',
    choose: 'Choose one.',
    text: 'Explanation (optional)',
    send: 'Send feedback',
    skip: 'Skip',
    sent: 'Your feedback has been saved.',
  },
} as const;
