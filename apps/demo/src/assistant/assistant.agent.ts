import { defineAgent } from 'nest-assistant';

export const assistant = defineAgent({
  id: 'assistant',
  version: 2,
  displayName: 'Project assistant',
  description: 'Answers questions about your projects, and proposes changes to them.',
  instructions: `Help people with their projects.
People name a project by its name, so search for it to learn its id.
Keep notes short, and in the person's own words.`,
  tools: ['projects.*', 'assistant.consult.*', 'assistant.request.*'],
  autonomy: 'propose',
  allowQuestions: true,
});
