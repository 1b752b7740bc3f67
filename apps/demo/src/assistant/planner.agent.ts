import { defineAgent } from 'nest-assistant';

export const PLANNER_TASK = 'Change many projects at once.';

export const planner = defineAgent({
  id: 'planner',
  version: 2,
  displayName: 'Planner',
  description: 'Changes many projects at once, with one approval for all of them.',
  instructions: `${PLANNER_TASK}
Search for the projects first. Then ask for all the changes together, and leave out any that would change nothing.`,
  tools: ['projects.search', 'projects.get', 'projects.set-status', 'projects.add-note'],
  plans: true,
  suggestions: [
    'Put all projects on hold',
    'Add a note to all projects: the office is closed on Friday',
  ],
});
