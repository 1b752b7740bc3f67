/** What the server itself writes for a screen. A browser never gets this part. */
export const server = {
  tools: {
    'assistant.ask': 'Ask a question',
    'assistant.tools.search': 'Search for tools',
    'assistant.knowledge.search': 'Search the documents',
    'assistant.files.read': 'Read a file',
    'assistant.person.remember': 'Remember',
    'assistant.person.forget': 'Forget',
    'assistant.memory.update': 'Update the working memory',
  },
  agents: {
    consult: 'Consult {agent}',
    putToWork: 'Put {agent} to work',
    handOff: 'Hand off to {agent}',
  },
  cards: {
    change: 'The assistant asks for your approval of this action.',
    outward:
      "This sends the arguments outside the application. The conversation holds both the application's data and text from outside, so check that they reveal nothing that should stay here.",
    plan: 'They are made in this order, all or none.',
    changes: { one: '{count} change', other: '{count} changes' },
    undo: 'Undo: {name}',
    missing: 'Not shown',
    fields: '{count} of {all} fields do not fit on this card.',
    shortened: 'Texts that end in … are shortened.',
  },
  authorization: {
    title: 'This page cannot connect your account',
    used: 'This authorization has expired or was already used. Go back to see whether you are connected, and start again if you are not.',
    failed: 'The authorization was not completed. Go back and start again.',
  },
  wayBack: 'Back to the application',
  outcomes: {
    executed: 'was approved and has been carried out.',
    'execution-failed': 'was approved, but could not be carried out.',
    'execution-unknown':
      'was approved, but it is not known whether it was carried out. Someone has to check.',
    stale: 'was approved, but not carried out, because things have changed since it was proposed.',
    rejected: 'was rejected.',
    expired: 'was not approved in time.',
    reason: 'Reason:',
  },
} as const;
