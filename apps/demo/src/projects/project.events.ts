import { defineEvent } from 'nest-assistant';
import { z } from 'zod';
import { projectOf } from './project.tool-definitions.js';

export const issueReported = defineEvent({
  id: 'issue-reported',
  payload: z.object({ projectId: z.string(), title: z.string() }),
  subject: projectOf,
});
