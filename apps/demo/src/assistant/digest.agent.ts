import { defineAgent, onSchedule } from 'nest-assistant';
import { getProject } from '../projects/project.tool-definitions.js';

export const digest = defineAgent({
  id: 'digest',
  version: 1,
  displayName: 'Morning digest',
  description: 'Sums up the projects that are not done, every weekday morning.',
  instructions: `Read each open project, and sum up how they stand in a few lines.
Keep in your working memory what you need to tell tomorrow what has changed.`,
  tools: [getProject],
  autonomy: 'observe',
  run: {
    worksOn: ['nh-system'],
    grants: [{ tool: getProject }],
    triggers: [
      onSchedule({ id: 'weekday-morning', cron: '0 8 * * 1-5', message: "Write today's digest." }),
    ],
  },
});
