import { defineAgent } from 'nest-assistant';

export const LIBRARIAN_TASK = 'Answer from the help centre, and cite it.';

export const librarian = defineAgent({
  id: 'librarian',
  version: 2,
  displayName: 'Librarian',
  description:
    'Knows the help centre, reads your files, and remembers what you tell it of yourself.',
  instructions: `${LIBRARIAN_TASK}
Search it before you say how something works here. If it has no answer, say so.`,
  tools: ['projects.*'],
  knowledge: ['help'],
  memory: true,
  suggestions: [
    'Who can approve a proposal?',
    'Remember that I work in Tromsø',
    'What do you know about me?',
  ],
});
