import { defineAgent } from 'nest-assistant';

export const assistant = defineAgent({
  id: 'assistant',
  version: 3,
  displayName: 'Project assistant',
  description: 'Answers questions about your projects, and proposes changes to them.',
  instructions: `Help people with their projects.
People name a project by its name, so search for it to learn its id.
Keep notes short, and in the person's own words.`,
  tools: ['projects.*', 'assistant.consult.*', 'assistant.request.*'],
  autonomy: 'propose',
  allowQuestions: true,
  pageActions: ['navigate', 'fill-form'],
  suggestions: [
    { en: 'List my projects', nl: 'Toon mijn projecten' },
    { en: 'Tell me about Apollo', nl: 'Vertel me over Apollo' },
    {
      en: 'Add a note to Apollo: kick-off is on Monday',
      nl: 'Voeg een notitie toe aan Apollo: de aftrap is op maandag',
    },
    { en: 'What is the budget of Borealis?', nl: 'Wat is het budget van Borealis?' },
    { en: 'Ask Triage about Apollo', nl: 'Vraag Triage naar Apollo' },
  ],
});
