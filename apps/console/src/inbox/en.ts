const proposals = (count: number) => (count === 1 ? '1 proposal' : `${count} proposals`);
const was = (count: number) => (count === 1 ? 'was' : 'were');

export const en = {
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
  by: (verdict: string, people: string) => `${verdict} by ${people}`,
  list: 'Proposals',
  detail: 'Open proposal',
  back: 'All proposals',
  keys: { move: 'Move', select: 'Select', send: 'Send a form' },
  proposal: {
    genericSummary: (agent: string) => `Proposed by ${agent}.`,
    confidentialSummary: (agent: string) => `Proposed by ${agent}, with values that are not shown.`,
    thread: 'Open the thread',
    votes: (given: number, needed: number) => `${given} of ${needed} approvals`,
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
    'carried-out': (title: string) => `Approved and done: ${title}`,
    edit: (title: string) => `Saved; someone else has to approve: ${title}`,
    vote: (title: string) =>
      `Your approval is recorded, and others still have to approve: ${title}`,
    reject: (title: string) => `Rejected: ${title}`,
    'mark-resolved': (title: string) => `Resolved: ${title}`,
  },
  outcomes: {
    'under-way': (count: number) => `Waiting for the outcome of ${proposals(count)}…`,
    'carried-out': (count: number) => `${proposals(count)} ${was(count)} carried out.`,
    voted: (count: number) =>
      `Your approval of ${proposals(count)} is recorded, and others still have to approve.`,
    'not-carried-out': (count: number) => `${proposals(count)} ${was(count)} not carried out.`,
    unknown: (count: number) =>
      `It is not known whether ${proposals(count)} ${was(count)} carried out. Check in the application.`,
  },
  bulk: {
    select: (title: string) => `Select: ${title}`,
    selectAll: 'Select all',
    selected: (count: number) => `${count} selected`,
    selectedOf: (count: number, total: number) => `${count} of ${total}`,
    limit: (count: number) => `At most ${count} can be decided at once.`,
    notShown: (count: number) =>
      `${count} more ${count === 1 ? 'is' : 'are'} not shown, and not selected.`,
    title: {
      approve: (count: number) => `Approve ${proposals(count)}?`,
      reject: (count: number) => `Reject ${proposals(count)}?`,
    },
    confirm: {
      approve: (count: number) => `Approve ${proposals(count)}`,
      reject: (count: number) => `Reject ${proposals(count)}`,
    },
    rejected: (count: number) => `You rejected ${proposals(count)}.`,
    stale: (count: number) =>
      `${proposals(count)} ${count === 1 ? 'is' : 'are'} out of date, and will not be carried out.`,
    lost: (count: number) =>
      `${proposals(count)} that you selected ${count === 1 ? 'is' : 'are'} no longer here to decide. Close this, or select again, to go on.`,
    refused: (count: number) => `${proposals(count)} could not be decided.`,
    overtaken: (verdict: string) => `${verdict} in the meantime.`,
    unsentEdit: 'You were editing it. Open it to approve your edit, or to cancel that.',
  },
  feedback: {
    give: 'Give feedback',
    title: (count: number): string =>
      count === 1 ? 'What was wrong with it?' : 'What was wrong with them?',
    intro: 'The agent learns from your answer the next time that it works on this.',
    revising: 'This is the feedback that you gave. Sending it again replaces it.',
    category: 'Kind of problem',
    choose: 'Choose one.',
    text: 'Explanation (optional)',
    send: 'Send feedback',
    skip: 'Skip',
    sent: 'Your feedback has been saved.',
  },
};

export type InboxTexts = typeof en;
