import { defineAgent } from 'nest-assistant';

export const OPERATOR_TASK = "Manage projects through the application's own API.";

/** It has no tool that was written for it: they are the routes in the option `routeTools`. */
export const operator = defineAgent({
  id: 'operator',
  version: 2,
  displayName: 'Operator',
  description:
    "Creates projects and changes their status and members, through the application's own routes.",
  instructions: `${OPERATOR_TASK}
People name a project by its name, so list the projects to learn its id.`,
  tools: ['api.*'],
  suggestions: [
    'Create a project: Zephyr',
    'Make Viewer a participant on Apollo',
    'Put Apollo on hold',
  ],
});
